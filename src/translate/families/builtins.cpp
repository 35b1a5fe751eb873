#include "translate/families/builtins.h"

#include <algorithm>

#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/families/intrinsics.h"
#include "translate/state/bindings.h"
#include "translate/state/observers.h"
#include "zend/observers.h"

namespace tusk::translate {
namespace {

// An unused result is released after the arguments.
void finish(Env& env, const Value& result, std::vector<Drop> drops, bool mayHaveThrown = false) {
  env.setResult(result);
  if (!zend::resultOf(*env.op).isSlot()) drops.push_back({result});
  env.release(drops, mayHaveThrown);
}

// A destructor's backtrace shows a frameless call with its operands, until one of them is unset.
// The last never is.
void releaseFramelessOperand(Env& env, Operand operand, const Value& value, bool isLast) {
  env.releaseOne({value}, ExitKind::Stay);
  if (!isLast) env.setSlot(operand.offset, makeValue(env.b, types::Undef));
}

}  // namespace

bool mayCallWithoutFrame(const Env& env) {
  const Frame& callee = *env.state.stack.back().frame;
  return env.profile->misses == 0 && hasIntrinsic(env, *callee.signature, callee.passed);
}

bool callWithoutFrame(Env& env) {
  const Frame& callee = *env.state.stack.back().frame;
  if (!mayCallWithoutFrame(env)) return false;
  std::vector<Value> args;
  std::vector<Type> expected;
  for (uint32_t i = 0; i < callee.passed; ++i) {
    Slot& slot = env.state.slot(env.state.stack.size() - 1, zend::slotOffset(i), types::Stored);
    env.state.load(env.b, slot);
    args.push_back(slot.value);
    expected.push_back(slot.value.type - types::Undef);
  }
  const std::optional<Value> result = computeIntrinsic(env, *callee.signature, args, expected);
  if (!result) return false;
  env.state.pop();
  std::vector<Drop> drops;
  for (const Value& argument : args) drops.push_back({argument});
  finish(env, *result, drops);
  return true;
}

bool translateFramelessJump(Env& env) {
  const zend_op& op = *env.op;
  if (env.profile->names.isInNamespace || env.profile->misses > 0) return false;
  requireGlobalCallee(env, Z_STR_P(zend::op1(op).literal), nullptr);
  goTo(env, *zend::jumpTargetOf(op));
  return true;
}

bool translateFramelessCall(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const size_t count = op.opcode - ZEND_FRAMELESS_ICALL_0;
  if (const zend_function* function = zend::framelessFunction(op); zend::hasObservers())
    env.requireUsually(isUnobserved(env, b.pointer(function), *function));
  std::vector<Input> inputs{read(env, zend::op1(op), env.profile->op1)};
  if (count > 1) inputs.push_back(read(env, zend::op2(op), env.profile->op2));
  if (count > 2) inputs.push_back(read(env, zend::opData(op), env.profile->data));
  std::vector<Value> args;
  std::vector<Type> expected;
  for (const Input& input : inputs) {
    args.push_back(input.value);
    expected.push_back(input.expected);
  }
  std::vector<Drop> drops;
  if (const std::optional<Value> result =
          computeIntrinsic(env, *zend::framelessFunction(op), args, expected)) {
    const bool mayDestruct = std::ranges::any_of(inputs, [](const Input& input) {
      return input.operand.isTemporary() && input.outer.mayHaveDestructor();
    });
    for (const Input& input : inputs) {
      if (!mayDestruct) {
        drops.push_back(discard(env, input));
      } else if (input.operand.isTemporary()) {
        releaseFramelessOperand(env, input.operand, input.outer, &input == &inputs.back());
      }
    }
    for (const Input& input : inputs) env.consume(input.operand);
    finish(env, *result, drops, mayDestruct);
    return true;
  }

  // The function gets pointers to the operands, which a backtrace reads too.
  std::array<Instr*, 3> pointers{b.constant(0), b.constant(0), b.constant(0)};
  for (size_t i = 0; i < count; ++i) {
    const Input& input = inputs[i];
    if (input.outer.type.mayBe(types::Reference)) return false;
    pointers[i] = input.operand.isConstant() ? b.pointer(input.operand.literal)
                                             : b.add(env.frame().address, input.operand.offset);
  }
  if (!zend::resultOf(op).isTemporary()) return false;
  env.setResult(makeValue(b, types::Null));
  env.call(Helper::framelessBuiltin(zend::framelessHandler(op)),
           {b.add(env.frame().address, op.result.var), pointers[0], pointers[1], pointers[2]});
  env.state.drop(env.activation->depth, op.result.var);
  for (const Input& input : inputs) {
    if (!input.operand.isTemporary()) continue;
    // It may have converted the argument in place.
    env.state.drop(env.activation->depth, input.operand.offset);
    env.state.load(b, env.slot(input.operand));
    Value value = env.slot(input.operand).value;
    if (!input.value.mayHaveDestructor()) value.type = types::Uncounted | types::String;
    releaseFramelessOperand(env, input.operand, value, &input == &inputs.back());
  }
  env.release(drops, true);
  for (const Input& input : inputs) env.consume(input.operand);
  return true;
}

}  // namespace tusk::translate
