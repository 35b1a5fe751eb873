#include "runtime/arrays.h"
#include "translate/families/arrays.h"
#include "translate/families/families.h"

// A list with room for all its elements is filled in place. So is a *record*, a small literal that
// begins with constant names: it has those from the start, with nulls that nothing can see. If the
// interpreter takes over half-way, it overwrites them, and the order is the same.
namespace tusk::translate {
namespace {

// In a longer literal, an element's place is not worked out from those before it.
constexpr int kScanLimit = 128;

bool addsTo(const zend_op& op, const zend_op& other) {
  return zend::resultOf(op).isTemporary() && op.result.var == other.result.var;
}

const zend_string* nameOf(const zend_op& element) {
  const zval* key = zend::op2(element).literal;
  return key != nullptr && Z_TYPE_P(key) == IS_STRING && isName(Z_STR_P(key)) ? Z_STR_P(key)
                                                                              : nullptr;
}

uint32_t sizeOf(const zend_op& start) { return start.extended_value >> ZEND_ARRAY_SIZE_SHIFT; }

// Where an element stands in a literal whose earlier elements are all alike.
struct Position {
  bool isList = false;  // There is room for it at `index`.
  bool isNewName = false;
  uint32_t index = 0;
};

Position positionOf(const Env& env, const zend_op& op) {
  Position position{op.op2_type == IS_UNUSED, nameOf(op) != nullptr};
  const zend_op* earlier = &op;
  while (earlier->opcode != ZEND_INIT_ARRAY || earlier->result.var != op.result.var) {
    if (earlier == env.code().opcodes || &op - earlier == kScanLimit) return {};
    --earlier;
    if (!addsTo(*earlier, op)) continue;
    if ((earlier->opcode != ZEND_INIT_ARRAY && earlier->opcode != ZEND_ADD_ARRAY_ELEMENT) ||
        earlier->op1_type == IS_UNUSED) {
      return {};
    }
    ++position.index;
    position.isList &= earlier->op2_type == IS_UNUSED;
    position.isNewName = position.isNewName && nameOf(*earlier) != nullptr &&
                         !zend_string_equals(nameOf(*earlier), nameOf(op));
  }
  position.isList &=
      (earlier->extended_value & ZEND_ARRAY_NOT_PACKED) == 0 && position.index < sizeOf(*earlier);
  return position;
}

// Empty if the literal that begins here is no record.
std::vector<Instr*> namesOfRecord(Env& env) {
  const zend_op& start = *env.op;
  if (!env.job.options.knowsLiterals || sizeOf(start) > HT_MIN_SIZE) return {};
  const size_t most = std::min<size_t>(sizeOf(start), runtime::kMostRecordNames);
  std::vector<Instr*> names;
  const zend_op* end = env.code().opcodes + env.code().last;
  for (const zend_op* op = &start; op < end && op - &start < kScanLimit && names.size() < most;
       ++op) {
    if (!addsTo(*op, start)) continue;
    if ((op != &start && op->opcode != ZEND_ADD_ARRAY_ELEMENT) || !positionOf(env, *op).isNewName ||
        !ZSTR_IS_INTERNED(nameOf(*op)))
      break;
    names.push_back(env.b.pointer(nameOf(*op)));
  }
  return names;
}

Value startLiteral(Env& env, const Position& position) {
  Builder& b = env.b;
  Instr* size = b.constant(sizeOf(*env.op));
  std::vector<Instr*> names = namesOfRecord(env);
  if (!position.isList && names.empty()) {
    const bool isHash = (env.op->extended_value & ZEND_ARRAY_NOT_PACKED) != 0;
    return makeFreshArray(
        b, env.call(isHash ? helper::newHashArray : helper::newUnshapedArray, {size}));
  }
  names.resize(runtime::kMostRecordNames, b.constant(0));
  Value array = makeFreshArray(b, position.isList ? env.allocate(helper::newList, {&size, 1})
                                                  : env.allocate(helper::newRecord, names));
  if (env.job.options.knowsLiterals && sizeOf(*env.op) <= HT_MIN_SIZE)
    array.literal = &env.literals.emplace_back(b.emit(Op::Second, {array.payload}));
  return array;
}

// The array may have been begun as a record, by any translation.
Instr* addName(Env& env, Instr* array, const Value& key, uint32_t index) {
  Builder& b = env.b;
  if (index >= runtime::kMostRecordNames) return env.call(helper::addNewName, {array, key.payload});
  Builder::Label done;
  ir::Block* lacks =
      b.branch(b.compare(Cond::Above, b.load(array, field::kArrayUsed), index), ir::kLikely);
  b.jump(done, {b.add(b.load(array, field::kArrayData), index * int64_t{sizeof(Bucket)})});
  b.setBlock(lacks);
  b.jump(done, {env.call(helper::addNewName, {array, key.payload})});
  return b.bind(done);
}

// Whether the array, which the translation has made and filled so far, has the element's place.
bool hasPlace(const Value& array, const Position& position) {
  if (array.literal == nullptr || !array.payload->is(Op::Allocate) ||
      array.literal->elements.size() != position.index)
    return false;
  const std::span names = array.payload->args;
  return position.isList || (position.isNewName && position.index < names.size() &&
                             !names[position.index]->isConst(0));
}

const ArrayLiteral* withElement(Env& env, const Value& array, const Value& element) {
  if (element.mayBeCounted()) {
    Instr* hold = env.b.unit().newInstr(Op::Hold, {array.payload, element.payload, element.tag});
    if (element.mayHaveDestructor()) hold->imm = static_cast<int64_t>(ir::RootCheck::Direct);
    env.b.emitVerbatim(hold);
  }
  ArrayLiteral& longer = env.literals.emplace_back(*array.literal);
  longer.elements.push_back({nameOf(*env.op), element});
  return &longer;
}

}  // namespace

std::optional<Value> findInLiteral(Env& env, const Value& array, const Value& key) {
  const bool isIndex = key.type.is(types::Long) && key.payload->isConst();
  const zend_string* name = key.constantString();
  if (array.literal == nullptr || (!isIndex && !isName(name))) return std::nullopt;
  int64_t index = 0;
  for (const ArrayLiteral::Element& element : array.literal->elements) {
    if (element.name == nullptr ? isIndex && key.payload->imm == index++
                                : !isIndex && zend_string_equals(element.name, name))
      return element.value;
  }
  return makeValue(env.b, types::Undef);
}

bool translateArrayLiteral(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const bool begins = op.opcode == ZEND_INIT_ARRAY;
  const Position position = positionOf(env, op);
  if (op.op1_type == IS_UNUSED || (op.extended_value & ZEND_ARRAY_ELEMENT_REF) != 0 ||
      (begins && op.op2_type == IS_UNUSED && !position.isList) ||
      (op.op2_type != IS_UNUSED && !canBeKey(expectedOf(env, zend::op2(op), env.profile->op2)))) {
    return false;
  }
  const Input source = read(env, zend::op1(op), env.profile->op1);
  const Input key = readKeyIfAny(env);
  if (!begins) env.state.load(b, env.slot(zend::resultOf(op)));
  Value array = begins ? startLiteral(env, position) : env.slot(zend::resultOf(op)).value;
  const bool isKnown = hasPlace(array, position);
  Instr* element = nullptr;
  if (isKnown || position.isList) {
    const int64_t stride = position.isList ? sizeof(zval) : sizeof(Bucket);
    element = b.add(isKnown ? array.literal->table : b.load(array.payload, field::kArrayData),
                    position.index * stride);
    Instr* count = b.constant(position.index + 1);
    if (position.isList) setCounts(env, array.payload, count, count);
  } else if (position.isNewName) {
    element = addName(env, array.payload, key.value, position.index);
  } else if (key.operand.isUnused()) {
    element = appendElement(env, array.payload);
  } else {
    element = lookUpElement(env, array.payload, key.value);
    // A repeated key replaces a value, which may have a destructor.
    if (!begins)
      env.require(
          hasType(b, loadTag(b, element, field::kElement, types::Stored), types::Uncounted));
  }
  const Value value = take(env, source);
  storeValue(b, element, field::kElement, value);
  const Drop keyDrop = discard(env, key);
  array.literal = isKnown ? withElement(env, array, value) : nullptr;
  if (begins) env.setResult(array);
  env.slot(zend::resultOf(op)).value.literal = array.literal;
  env.release({keyDrop});
  return true;
}

}  // namespace tusk::translate
