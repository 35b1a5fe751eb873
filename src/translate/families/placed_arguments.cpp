#include "translate/families/placed_arguments.h"

#include <bitset>

#include "translate/families/arrays.h"
#include "translate/families/families.h"
#include "translate/state/frames.h"

namespace tusk::translate {
namespace {

constexpr uint32_t kMostParameters = 32;  // A word has a bit for each.
constexpr uint32_t kMostUnpacked = 6;

// The number of parameters if there is none.
uint32_t indexOfParameter(const zend_op_array& code, const zend_op& naming) {
  const std::span parameters{code.arg_info, code.num_args};
  return std::ranges::find_if(parameters,
                              [&](const zend_arg_info& parameter) {
                                return zend_string_equals(parameter.name,
                                                          Z_STR_P(zend::op2(naming).literal));
                              }) -
         parameters.begin();
}

// Null if it has none, or one that must be evaluated.
const zval* literalDefault(const zend_op_array& code, uint32_t parameter) {
  const zend_op& receive = code.opcodes[parameter];
  const zval* initial = receive.opcode == ZEND_RECV_INIT ? zend::op2(receive).literal : nullptr;
  return initial != nullptr && Z_TYPE_P(initial) != IS_CONSTANT_AST ? initial : nullptr;
}

bool namesFit(const zend_op_array& code, uint32_t positional,
              std::span<const zend_op* const> named) {
  if (code.num_args > kMostParameters || positional > code.num_args) return false;
  std::bitset<kMostParameters> isPassed{(uint64_t{1} << positional) - 1};
  uint32_t count = positional;
  for (const zend_op* send : named) {
    const uint32_t index = indexOfParameter(code, *send);
    if (index == code.num_args || isPassed[index]) return false;
    isPassed[index] = true;
    count = std::max(count, index + 1);
  }
  for (uint32_t index = 0; index < count; ++index) {
    if (!isPassed[index] && literalDefault(code, index) == nullptr) return false;
  }
  return true;
}

void setArgument(Env& env, uint32_t index, const Value& value) {
  env.state.set(env.b, env.state.stack.size() - 1, zend::slotOffset(index), value);
}

}  // namespace

bool canPlaceArguments(const Env& env, const region::CallMap::Call& call,
                       const zend_function* callee) {
  if (!call.unpacks && call.named.empty()) return true;
  if (callee == nullptr || callee->type != ZEND_USER_FUNCTION || env.isTracelet() ||
      !env.job.options.placesArguments)
    return false;
  return call.unpacks ? call.named.empty()
                      : namesFit(callee->op_array, env.op->extended_value, call.named);
}

uint32_t argumentNumber(const Env& env) {
  if (env.op->op2_type != IS_CONST) return env.op->op2.num;
  return indexOfParameter(env.state.stack.back().frame->signature->op_array, *env.op) + 1;
}

// Its frame has the room already, since it is as large as the callee needs.
void makeRoomForArgument(Env& env, uint32_t number) {
  Frame frame = *env.state.stack.back().frame;
  frame.gaps &= ~(1U << (number - 1));
  for (; frame.passed + 1 < number; ++frame.passed) {
    frame.gaps |= 1U << frame.passed;
    frame.callInfo = env.b.emit(Op::Or, frame.callInfo, ZEND_CALL_MAY_HAVE_UNDEF);
    setArgument(env, frame.passed, makeValue(env.b, types::Undef));
  }
  frame.passed = std::max(frame.passed, number);
  replaceInnermostFrame(env, frame);
}

bool fillGaps(Env& env) {
  const Frame& frame = *env.state.stack.back().frame;
  for (uint32_t gaps = frame.gaps; gaps != 0; gaps &= gaps - 1) {
    const uint32_t index = std::countr_zero(gaps);
    const Value initial = makeLiteral(env.b, *literalDefault(frame.signature->op_array, index));
    retain(env.b, initial, Anchor::Held);
    setArgument(env, index, initial);
  }
  return true;
}

bool translateUnpack(Env& env) {
  Builder& b = env.b;
  const profile::OplineSnapshot& seen = *env.profile;
  Frame frame = *env.state.stack.back().frame;
  const uint32_t count = seen.position - 1;
  // A guard that failed in place would leave two paths with different frames.
  if (frame.external || env.op->op2_type != IS_UNUSED || seen.misses > 0 ||
      seen.op1.content() != types::Array || count > kMostUnpacked ||
      frame.passed + count > MAX_ARG_FLAG_NUM ||
      frame.signature->quick_arg_flags != ZEND_USER_FUNCTION)
    return false;
  const Input list = readAs(env, zend::op1(*env.op), seen.op1, types::Array);
  Instr* array = list.value.payload;
  env.require(b.compare(Cond::Eq, elementCount(env, list.value), count, Width::Bits32));
  if (count > 0) {
    env.require(isPacked(env, array));
    env.require(b.compare(Cond::Eq, b.load(array, field::kArrayUsed), count, Width::Bits32));
  }
  std::vector<Value> elements;
  for (uint32_t index = 0; index < count; ++index) {
    elements.push_back(readMemory(env, b.load(array, field::kArrayData),
                                  field::kElement.plus(index * int64_t{sizeof(zval)}), seen.element,
                                  Undefined::Warns)
                           .value);
  }
  if (!b.reachable()) return true;
  const uint32_t first = std::exchange(frame.passed, frame.passed + count);
  replaceInnermostFrame(env, frame);
  resizeInnermostFrame(env);
  for (uint32_t index = 0; index < count; ++index) {
    retain(b, elements[index]);
    setArgument(env, first + index, elements[index]);
  }
  env.release({discard(env, list)});
  return true;
}

}  // namespace tusk::translate
