#include "profile/snapshot.h"

#include "zend/builtins.h"
#include "zend/oplines.h"
#include "zend/property_hooks.h"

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

uint32_t reachedOplines(const FunctionRecord& record, const FunctionProfile& profile) {
  uint32_t reached = 0;
  for (uint32_t index = profile.bodyStart; index < record.code->last; ++index)
    reached += profile.oplines[index].count > 0 && !zend::sendsArgument(record.oplines[index]);
  return reached;
}

bool liesInLoop(const FunctionSnapshot& function, uint32_t index) {
  return std::ranges::any_of(function.loops, [&](const LoopProfile& loop) {
    return loop.first <= index && index <= loop.last;
  });
}

bool mayCallHook(const zend_op& op, const OplineProfile& seen) {
  const zval* name = zend::op2(op).literal;
  return zend::kHasPropertyHooks && seen.saw(Saw::Undeclared) &&
         (op.opcode == ZEND_FETCH_OBJ_R || op.opcode == ZEND_FETCH_OBJ_FUNC_ARG) &&
         name != nullptr && Z_TYPE_P(name) == IS_STRING;
}

// What one of the opline's targets leads to.
const FunctionRecord* calleeOf(const zend_op_array& code, const zend_op& op, const void* target) {
  if (zend::endsCall(op)) return Callee::from(target).record;
  const zend_function* hook = zend::findPlainGetHook(
      static_cast<zend::Class>(target), Z_STR_P(zend::op2(op).literal), code.scope, code);
  return hook != nullptr ? recordOf(*hook) : nullptr;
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

Snapshot::Snapshot(const FunctionRecord& root, const Callees& wanted) {
  std::vector<Candidate> found{considered_[&root] = {&add(root, *root.profile)}};
  oplines_ = 0;
  for (uint32_t depth = 0; depth < wanted.depth; ++depth) {
    for (const Candidate& caller : std::exchange(found, {})) addCallees(caller, wanted, found);
  }
}

const FunctionSnapshot* Snapshot::find(const FunctionRecord& record) const {
  const auto found = considered_.find(&record);
  return found != considered_.end() ? found->second.copy : nullptr;
}

void Snapshot::addCallees(const Candidate& caller, const Callees& wanted,
                          std::vector<Candidate>& found) {
  const FunctionSnapshot& function = *caller.copy;
  for (uint32_t index = 0; index < function.code.last; ++index) {
    const Targets* targets = function.oplines[index].targets;
    if (targets == nullptr) continue;
    const zend_op& op = function.code.opcodes[index];
    if (!zend::endsCall(op) && !mayCallHook(op, function.oplines[index])) continue;
    const bool isInLoop = caller.isInLoop || liesInLoop(function, index);
    for (const Targets::Entry& entry : targets->known()) {
      const FunctionRecord* callee = calleeOf(function.code, op, entry.target);
      const FunctionProfile* profile = callee != nullptr ? callee->profile : nullptr;
      if (profile == nullptr || callee->code == nullptr || callee->isExcluded) continue;
      const auto [place, isNew] = considered_.try_emplace(callee);
      Candidate& candidate = place->second;
      if (!isNew && (candidate.isInLoop || !isInLoop)) continue;
      candidate.isInLoop = isInLoop;
      if (candidate.copy == nullptr && oplines_ < kCalleeOplineLimit &&
          callee->code->last <= kUnreachedFactor * wanted.sizeInLoop &&
          reachedOplines(*callee, *profile) <= (isInLoop ? wanted.sizeInLoop : wanted.size))
        candidate.copy = &add(*callee, *profile);
      if (candidate.copy != nullptr) found.push_back(candidate);
    }
  }
}

const FunctionSnapshot& Snapshot::add(const FunctionRecord& record,
                                      const FunctionProfile& profile) {
  FunctionSnapshot& copy = functions.emplace_back(record);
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
  return copy;
}

}  // namespace tusk::profile
