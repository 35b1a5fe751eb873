#include "translate/state/unbuilt_lists.h"

#include <algorithm>

#include "translate/families/arrays.h"
#include "translate/state/lookups.h"

namespace tusk::translate {
namespace {

constexpr uint32_t kElementLimit = 4;
constexpr int kLookAhead = 24;

bool uses(Operand operand, uint32_t offset) {
  return operand.isTemporary() && operand.offset == offset;
}

// Whether `maker`'s result is next used by a list assignment, here or in an inlining caller.
bool isTakenApart(const Env& env, const Activation& activation, const zend_op& maker) {
  const zend_op* end = std::min<const zend_op*>(
      &maker + kLookAhead, activation.function.code.opcodes + activation.function.code.last);
  for (const zend_op* op = &maker + 1; op < end && zend::resultOf(maker).isTemporary(); ++op) {
    if (!uses(zend::op1(*op), maker.result.var) || op->opcode == ZEND_VERIFY_RETURN_TYPE) continue;
    if (op->opcode != ZEND_RETURN || activation.caller == nullptr)
      return op->opcode == ZEND_FETCH_LIST_R;
    return isTakenApart(env, *activation.caller, *env.state.stack[activation.caller->depth].opline);
  }
  return false;
}

const UnbuiltList* listIn(Env& env, Operand operand) {
  const Slot* slot =
      operand.isTemporary() ? env.state.find(env.activation->depth, operand.offset) : nullptr;
  return slot != nullptr ? slot->value.unbuilt : nullptr;
}

bool addElement(Env& env) {
  const zend_op& op = *env.op;
  if (op.op1_type == IS_UNUSED || op.op2_type != IS_UNUSED ||
      (op.extended_value & ZEND_ARRAY_ELEMENT_REF) != 0 || listIn(env, zend::op1(op)) != nullptr)
    return false;
  const Input element = read(env, zend::op1(op), env.profile->op1);
  const UnbuiltList* earlier =
      op.opcode == ZEND_INIT_ARRAY ? nullptr : listIn(env, zend::resultOf(op));
  UnbuiltList& list = env.lists.emplace_back(earlier != nullptr ? *earlier : UnbuiltList{});
  list.elements.push_back(take(env, element));
  Value value = makeFreshArray(env.b, env.b.constant(0));
  value.unbuilt = &list;
  env.setResult(value);
  return true;
}

bool beginList(Env& env) {
  const uint32_t flags = env.op->extended_value;
  return env.job.options.unbuiltLists && env.job.options.lazyStores && !env.isTracelet() &&
         (flags & ZEND_ARRAY_NOT_PACKED) == 0 && flags >> ZEND_ARRAY_SIZE_SHIFT <= kElementLimit &&
         isTakenApart(env, *env.activation, *env.op) && addElement(env);
}

bool fetchElement(Env& env, const UnbuiltList& list) {
  const zval* key = zend::op2(*env.op).literal;
  if (key == nullptr || Z_TYPE_P(key) != IS_LONG ||
      static_cast<size_t>(Z_LVAL_P(key)) >= list.elements.size())
    return false;
  const Value& element = list.elements[Z_LVAL_P(key)];
  retain(env.b, element);
  env.setResult(element);
  return true;
}

bool freeList(Env& env, const UnbuiltList& list) {
  std::vector<Drop> drops;
  for (const Value& element : list.elements) drops.push_back({element, ir::RootCheck::Direct});
  env.consume(zend::op1(*env.op));
  env.release(drops);
  return true;
}

// The translations of these leave compiled code only in ways that build the lists first.
bool isHarmless(Env& env) {
  const zend_op& op = *env.op;
  if (op.opcode == ZEND_RETURN) {
    const Activation* caller = env.activation->caller;
    return caller != nullptr && zend::resultOf(*env.state.stack[caller->depth].opline).isSlot();
  }
  if (op.opcode == ZEND_VERIFY_RETURN_TYPE)
    return kindsOf(env.code().arg_info[-1].type) == types::Array;
  const bool usesList = listIn(env, zend::op1(op)) != nullptr ||
                        listIn(env, zend::op2(op)) != nullptr ||
                        (zend::hasOpData(op) && listIn(env, zend::opData(op)) != nullptr);
  return !usesList && ((op.opcode >= ZEND_ADD && op.opcode <= ZEND_BW_XOR) ||
                       op.opcode == ZEND_ASSIGN || op.opcode == ZEND_QM_ASSIGN ||
                       op.opcode == ZEND_FETCH_DIM_R || op.opcode == ZEND_ASSIGN_DIM ||
                       op.opcode == ZEND_FETCH_OBJ_R || op.opcode == ZEND_ASSIGN_OBJ);
}

Value build(Env& env, const UnbuiltList& list) {
  Builder& b = env.b;
  Instr* array = env.call(helper::newPackedArray, {b.constant(kElementLimit)});
  Instr* elements = b.load(array, field::kArrayData);
  int64_t count = 0;
  for (const Value& element : list.elements)
    storeValue(b, elements, field::kElement.plus(count++ * int64_t{sizeof(zval)}), element);
  setCounts(env, array, b.constant(count), b.constant(count));
  return makeFreshArray(b, array);
}

}  // namespace

bool hasUnbuiltLists(const Env& env) {
  return !env.lists.empty() && std::ranges::any_of(env.state.slots, [](const Slot& slot) {
    return slot.value.unbuilt != nullptr;
  });
}

void buildLists(Env& env) {
  if (env.lists.empty() || !env.b.reachable()) return;
  for (Slot& slot : env.state.slots) {
    if (slot.value.unbuilt == nullptr) continue;
    slot.value = build(env, *slot.value.unbuilt);
  }
}

bool translateUnbuiltList(Env& env) {
  const zend_op& op = *env.op;
  const bool isTroubled = env.profile->misses > 0 || env.job.troublesome.contains(&op);
  if (!isTroubled && op.opcode == ZEND_INIT_ARRAY && beginList(env)) return true;
  if (!hasUnbuiltLists(env)) return false;
  if (!isTroubled) {
    const UnbuiltList* list =
        listIn(env, op.opcode == ZEND_ADD_ARRAY_ELEMENT ? zend::resultOf(op) : zend::op1(op));
    if (list != nullptr && op.opcode == ZEND_ADD_ARRAY_ELEMENT && addElement(env)) return true;
    if (list != nullptr && op.opcode == ZEND_FETCH_LIST_R && fetchElement(env, *list)) return true;
    if (list != nullptr && op.opcode == ZEND_FREE) return freeList(env, *list);
  }
  if (isTroubled || !isHarmless(env)) buildLists(env);
  return false;
}

}  // namespace tusk::translate
