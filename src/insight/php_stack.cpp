#include "insight/php_stack.h"

#include "insight/obstacle.h"
#include "insight/peek.h"
#include "ir/hash_index.h"
#include "zend/builtins.h"
#include "zend/names.h"
#include "zend/oplines.h"

namespace tusk::insight {
namespace {

using dump::Activity;

// More frames than a translation can have above its own: inlined ones, and a callee's.
constexpr int kInnerFrameLimit = 16;
constexpr size_t kNameBytes = 1024;
constexpr uint8_t kAllocatingOpcodes[] = {
    ZEND_NEW,  ZEND_CLONE,    ZEND_INIT_ARRAY, ZEND_ADD_ARRAY_ELEMENT, ZEND_DECLARE_LAMBDA_FUNCTION,
    ZEND_FREE, ZEND_UNSET_CV, ZEND_ASSIGN,     ZEND_FE_FREE,           ZEND_RETURN};

bool isReadable(const zend_string* text) {
  const zend_string header = peek(text);
  char last = 1;
  return GC_TYPE(&header) == IS_STRING && header.len < MAXPATHLEN &&
         tryToRead(ZSTR_VAL(text) + header.len, &last, 1) && last == '\0';
}

// It also sees to it that the name fits a buffer, which must not grow in a signal handler.
bool hasReadableName(const zend_op_array& code) {
  if (code.function_name == nullptr) return ZEND_USER_CODE(code.type);
  if ((code.fn_flags & ZEND_ACC_CLOSURE) != 0 && ZEND_USER_CODE(code.type)) return true;
  const zend_string* scope = code.scope != nullptr ? peek(&code.scope->name) : zend_empty_string;
  return isReadable(code.function_name) && isReadable(scope) &&
         std::strlen(ZSTR_VAL(scope)) + ZSTR_LEN(code.function_name) + 2 < kNameBytes;
}

uint64_t hashOfText(std::string_view text) { return std::hash<std::string_view>{}(text); }

const FunctionRecord* checkedRecordOf(const zend_op_array& code) {
  const FunctionRecord* record = profile::recordOf(code);
  const bool isRecord = std::ranges::any_of(
      databases(), [&](const Database* each) { return each->cache.records.contains(record); });
  return isRecord && record->oplines == code.opcodes ? record : nullptr;
}

// Addresses in a worker's heap are used again, so only a shared record stands for its names.
const SampledFunction* describeCode(CallTree& tree, const zend_op_array& running,
                                    const FunctionRecord* record) {
  const uint64_t shape = ir::mixHash(ir::mixHash(1, running.line_start), running.last);
  const bool isShared = record != nullptr && record->cache->isShared();
  uint64_t key = ir::mixHash(shape, reinterpret_cast<uintptr_t>(record));
  if (const SampledFunction* known = isShared ? tree.find(key) : nullptr) return known;
  // A trait's method is named as in the record, and not after the class that uses it.
  const zend_op_array code =
      record != nullptr && record->code != nullptr ? peek(record->code) : running;
  if (!hasReadableName(code) || !isReadable(code.filename)) return nullptr;
  fmt::basic_memory_buffer<char, kNameBytes> name;
  zend::appendNameOf(code, fmt::appender{name});
  const SampledFunction function{{name.data(), name.size()},
                                 zend::view(code.filename),
                                 isShared ? record->origin : 0,
                                 code.line_start,
                                 code.line_end,
                                 code.last};
  if (!isShared)
    key = ir::mixHash(ir::mixHash(shape, hashOfText(function.name)), hashOfText(function.file));
  return tree.add(key, function);
}

const SampledFunction* addNamed(CallTree& tree, std::string_view name) {
  return tree.add(hashOfText(name), {name});
}

bool hasOpline(const zend_op_array& code, const zend_op* opline) {
  const auto offset =
      reinterpret_cast<uintptr_t>(opline) - reinterpret_cast<uintptr_t>(code.opcodes);
  return offset < code.last * sizeof(zend_op) && offset % sizeof(zend_op) == 0;
}

bool isFrameless(const zend_op& op) {
  return op.opcode >= ZEND_FRAMELESS_ICALL_0 && op.opcode <= ZEND_FRAMELESS_ICALL_3;
}

// Compiled code computes the commonest built-ins without a frame.
const zend_function* onlyCalleeAt(const FunctionRecord& record, uint32_t opline) {
  const profile::FunctionProfile* seen = record.profile;
  if (seen == nullptr || !zend::endsCall(record.oplines[opline])) return nullptr;
  const void* target = seen->oplines[opline].targetsOrNone().only();
  return target != nullptr && !zend::isDisputed(target) ? profile::Callee::from(target).function
                                                        : nullptr;
}

template <typename Test>
const zend_execute_data* findNearby(const zend_execute_data* frame, Test isWanted) {
  for (int depth = 0; frame != nullptr && depth < kInnerFrameLimit; ++depth) {
    const zend_execute_data header = peek(frame);
    if (isWanted(frame, header)) return frame;
    frame = header.prev_execute_data;
  }
  return nullptr;
}

bool isBuiltinFrame(const zend_execute_data& header) {
  return header.func != nullptr && peek(&header.func->type) == ZEND_INTERNAL_FUNCTION;
}

const Translation* translationWith(const void* instruction) {
  for (const Database* database : databases()) {
    if (database->cache.holdsCode(instruction)) return database->translationAt(instruction);
  }
  return nullptr;
}

}  // namespace

PhpStack::PhpStack(CallTree& tree, const NativeStack& native)
    : tree_{tree}, activity_{native.activity} {
  if (const Translation* translation = translationWith(native.instruction)) {
    addFrames(addCompiledCode(*translation, native), {});
  } else {
    addFrames(EG(current_execute_data), native);
  }
  settleActivity();
}

PhpStack::PhpStack(CallTree& tree, const FunctionRecord& compiled)
    : tree_{tree}, activity_{Activity::Compiling} {
  if (compiled.code != nullptr) addCode(*compiled.code, nullptr, false);
}

void PhpStack::addBuiltin(const zend_function* function) {
  zend_function copy{};
  if (!tryToRead(function, &copy, sizeof copy.common) || copy.type != ZEND_INTERNAL_FUNCTION ||
      !hasReadableName(copy.op_array) || depth_ == kDepthLimit)
    return;
  copy.common.fn_flags &= ~ZEND_ACC_CLOSURE;
  fmt::basic_memory_buffer<char, kNameBytes> name;
  zend::appendNameOf(copy.op_array, fmt::appender{name});
  if (const SampledFunction* known = addNamed(tree_, {name.data(), name.size()}))
    calls_[depth_++] = {known, 0, false};
}

void PhpStack::addCode(const zend_op_array& code, const zend_op* opline, bool isInlined) {
  const bool isUnwinding = opline == EG(exception_op);
  if (isUnwinding) opline = EG(opline_before_exception);
  const zend_op op = hasOpline(code, opline) ? peek(opline) : zend_op{};
  if (!hasPhpCode_) {
    opcode_ = isUnwinding ? ZEND_HANDLE_EXCEPTION : op.opcode;
    if (depth_ == 0 && isFrameless(op) && activity_ != Activity::Compiled)
      addBuiltin(zend::framelessFunction(op));
  }
  const FunctionRecord* record = checkedRecordOf(code);
  const SampledFunction* function = describeCode(tree_, code, record);
  if (function == nullptr || depth_ == kDepthLimit) return;
  function->obstacle = obstacleOf(code, record);
  hasPhpCode_ = true;
  calls_[depth_++] = {function, op.lineno != 0 ? op.lineno : code.line_start, isInlined};
}

void PhpStack::addFrames(const zend_execute_data* frame, const NativeStack& native) {
  for (size_t steps = depth_; frame != nullptr && steps < kDepthLimit; ++steps) {
    const zend_execute_data header = peek(frame);
    const zend_op_array code = peek(reinterpret_cast<const zend_op_array*>(header.func));
    if (!ZEND_USER_CODE(code.type) || code.opcodes == nullptr) {
      addBuiltin(header.func);
    } else {
      // The interpreter stores its opline only before what may warn.
      const bool isInRegister = frame == native.frame && hasOpline(code, native.opline);
      addCode(code, isInRegister ? native.opline : header.opline, false);
    }
    frame = header.prev_execute_data;
  }
  isWhole_ = frame == nullptr;
}

// Returns the frame of the translation's caller.
const zend_execute_data* PhpStack::addCompiledCode(const Translation& translation,
                                                   const NativeStack& native) {
  const auto isOwn = [&](const zend_execute_data*, const zend_execute_data& header) {
    return header.func != nullptr &&
           peek(&header.func->op_array.opcodes) == translation.record->oplines;
  };
  const zend_execute_data* current = EG(current_execute_data);
  const zend_execute_data* own = findNearby(native.frame, isOwn);
  if (own == nullptr) own = findNearby(current, isOwn);

  std::optional<Translation::Position> position =
      translation.innermostAt(translation.offsetOf(native.instruction).value_or(0));
  if (activity_ != Activity::Compiled) {
    // The current frame may still be that of a built-in that has called this code back.
    const bool isCallee = findNearby(current, [&](auto* frame, auto&) { return frame == own; });
    for (zend_execute_data header = peek(current);
         isCallee && isBuiltinFrame(header) && depth_ < kInnerFrameLimit;
         header = peek(header.prev_execute_data))
      addBuiltin(header.func);
    if (depth_ == 0 && position->record->code != nullptr)
      addBuiltin(onlyCalleeAt(*position->record, position->opline));
  }
  while (position) {
    const auto caller = translation.callerOf(*position);
    if (const zend_op_array* code = position->record->code)
      addCode(*code, position->record->oplines + position->opline, caller.has_value());
    position = caller;
  }
  return own != nullptr ? peek(own).prev_execute_data : nullptr;
}

void PhpStack::settleActivity() {
  if (activity_ == Activity::Collector || activity_ == Activity::Compiled) return;
  if (depth_ > 0 && calls_[0].function->isBuiltin()) {
    activity_ = Activity::Builtin;
  } else if (activity_ == Activity::Engine && std::ranges::count(kAllocatingOpcodes, opcode_) > 0) {
    activity_ = Activity::Memory;
  }
}

void PhpStack::count(uint64_t milliseconds) const {
  // Looking on is no part of the program.
  if (depth_ > 0 && calls_[0].function->name == "Tusk\\dump") return;
  std::span calls{calls_.data(), depth_};
  if (tree_.isCrowded()) {
    const auto code =
        std::ranges::find_if(calls, [](const Call& call) { return !call.function->isBuiltin(); });
    if (code != calls.end()) calls = {calls.begin(), code + 1};
  }
  const uint64_t owner = server.servesRequests ? zend::requestIdentity() : 0;
  const CallTree::Node* node = nullptr;
  const auto descend = [&](const Call& call) {
    if (call.function == nullptr) return false;
    node = tree_.add({node, owner, call.function, call.line, call.isInlined});
    return node != nullptr;
  };
  const bool isCut = !isWhole_ || calls.size() < depth_;
  if (isCut && !descend({addNamed(tree_, "{callers left out}"), 0, false})) return;
  if (!std::all_of(calls.rbegin(), calls.rend(), descend)) return;
  tree_.add({.caller = node, .owner = owner, .activity = activity_, .opcode = opcode_},
            milliseconds);
}

}  // namespace tusk::insight
