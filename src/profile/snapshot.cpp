#include "profile/snapshot.h"

#include "zend/builtins.h"
#include "zend/oplines.h"

namespace tusk::profile {
namespace {

// Far more than a translation inlines, but a bound on the copying.
constexpr size_t kCalleeOplineLimit = 3000;
// A function's oplines that have never run cost an inlining caller only the time to pass them by.
constexpr uint32_t kUnreachedFactor = 8;

template <typename T>
const T* ifAdmitted(const T* pointer, const FunctionRecord& owner) {
  return owner.admit(pointer).value_or(Admitted<T>{}).get();
}

bool isSmall(const FunctionRecord& record, const FunctionProfile& profile, uint32_t size) {
  if (record.code->last > kUnreachedFactor * size) return false;
  uint32_t reached = 0;
  for (uint32_t index = profile.bodyStart; index < record.code->last; ++index)
    reached += profile.oplines[index].count > 0 && !zend::sendsArgument(record.oplines[index]);
  return reached <= size;
}

}  // namespace

Names Names::of(const zend_op& op, const FunctionRecord& owner) {
  const zval* first = zend::op1(op).literal;
  const zval* second = zend::op2(op).literal;
  const auto function = [](const zval& name) { return zend::findFunction(Z_STR(name)); };
  switch (op.opcode) {
    case ZEND_INIT_FCALL:
      return {ifAdmitted(function(second[0]), owner)};
    case ZEND_INIT_FCALL_BY_NAME:
      return {ifAdmitted(function(second[1]), owner)};
    case ZEND_INIT_NS_FCALL_BY_NAME: {
      const zend_function* own = function(second[1]);
      const zend_function* global = function(second[2]);
      return {ifAdmitted(own != nullptr ? own : global, owner), nullptr, own != nullptr,
              global != nullptr};
    }
    case ZEND_JMP_FRAMELESS:
      return {.isInNamespace = function(*first) != nullptr};
    default:
      const zval* name = zend::takesClassFirst(op.opcode)    ? first
                         : zend::takesClassSecond(op.opcode) ? second
                                                             : nullptr;
      if (name == nullptr) return {};
      return {.ce = ifAdmitted(zend::findLoadedClass(Z_STR(name[1])), owner)};
  }
}

Snapshot::Snapshot(const FunctionRecord& root) { functions.emplace_back(root); }

Snapshot::Snapshot(const FunctionRecord& root, uint32_t calleeSize, uint32_t calleeDepth) {
  add(root, *root.profile);
  oplines_ = 0;
  for (size_t next = 0; calleeDepth-- > 0;) {
    for (const size_t end = functions.size(); next < end; ++next)
      addCallees(functions[next], calleeSize);
  }
}

const FunctionSnapshot* Snapshot::find(const FunctionRecord& record) const {
  const auto found = considered_.find(&record);
  return found != considered_.end() ? found->second : nullptr;
}

void Snapshot::addCallees(const FunctionSnapshot& caller, uint32_t calleeSize) {
  for (uint32_t index = 0; index < caller.code.last; ++index) {
    if (caller.oplines[index].targets == nullptr || !zend::endsCall(caller.code.opcodes[index]))
      continue;
    for (const Targets::Entry& entry : caller.oplines[index].targets->known()) {
      const FunctionRecord* callee = Callee::from(entry.target).record;
      const FunctionProfile* profile = callee != nullptr ? callee->profile : nullptr;
      if (profile == nullptr || callee->code == nullptr || callee->isExcluded ||
          !considered_.try_emplace(callee).second)
        continue;
      if (oplines_ < kCalleeOplineLimit && isSmall(*callee, *profile, calleeSize))
        add(*callee, *profile);
    }
  }
}

void Snapshot::add(const FunctionRecord& record, const FunctionProfile& profile) {
  FunctionSnapshot& copy = functions.emplace_back(record);
  considered_[&record] = &copy;
  oplines_ += copy.code.last;
  copy.scopes = profile.scopes;
  copy.mostArguments = profile.mostArguments;
  copy.sawClosure = profile.sawClosure;
  copy.oplines.reserve(copy.code.last);
  for (uint32_t index = 0; index < copy.code.last; ++index) {
    OplineSnapshot& opline = copy.oplines.emplace_back(OplineSnapshot{profile.oplines[index], {}});
    if (opline.targets != nullptr) {
      opline.targets = &copy.targets.emplace_back(opline.targets->keeping([&](const void* target) {
        return !record.cache->isShared() || !zend::isDisputed(target);
      }));
    }
    if (opline.count > 0) opline.names = Names::of(copy.code.opcodes[index], root().record);
  }
  const size_t locals = std::min<size_t>(copy.code.last_var, LoopProfile::kLocalLimit);
  copy.loops.assign(profile.loops.begin(), profile.loops.end());
  copy.loopTypes.resize(2 * locals * copy.loops.size());
  Seen* room = copy.loopTypes.data();
  for (LoopProfile& loop : copy.loops) {
    for (Seen** types : {&loop.onEntry, &loop.onBackEdge})
      *types = std::exchange(room, std::copy_n(*types, locals, room));
  }
}

}  // namespace tusk::profile
