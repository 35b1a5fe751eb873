#include <algorithm>

#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/families/strings.h"
#include "translate/families/truth.h"

namespace tusk::translate {
namespace {

// Up to this many cases are compared one by one, the most frequent first.
constexpr size_t kComparedCaseLimit = 4;
constexpr size_t kComparedStringLimit = 8;
constexpr zend_long kTableSpanLimit = 1024;

struct Case {
  zend_long index;
  zend_string* string;
  const zend_op* target;
};

std::vector<Case> casesOf(const Env& env, bool strings) {
  std::vector<Case> cases;
  zend_ulong index = 0;
  zend_string* string = nullptr;
  const zval* offset = nullptr;
  ZEND_HASH_FOREACH_KEY_VAL(Z_ARR_P(zend::op2(*env.op).literal), index, string, offset) {
    if ((string != nullptr) == strings) {
      cases.push_back(
          {static_cast<zend_long>(index), string, ZEND_OFFSET_TO_OPLINE(env.op, Z_LVAL_P(offset))});
    }
  }
  ZEND_HASH_FOREACH_END();
  std::ranges::stable_sort(cases, std::greater{},
                           [&](const Case& one) { return probabilityOf(env, *one.target); });
  return cases;
}

void goToIf(Env& env, Instr* condition, const zend_op& target) {
  Path other = env.split(condition, std::min(probabilityOf(env, target), 0.9));
  goTo(env, target);
  env.resume(std::move(other));
}

// Goes to targets[index], which is in range.
void goThroughTable(Env& env, Instr* index, std::span<const zend_op* const> targets) {
  std::map<const zend_op*, double> shares;
  for (const zend_op* target : targets) ++shares[target];
  std::vector<double> probabilities;
  for (const zend_op* target : targets) {
    probabilities.push_back(probabilityOf(env, *target) / shares[target]);
    probabilities.back() = std::max(probabilities.back(), 0.005);
  }
  const VmState state = env.state;
  const std::span<ir::Block*> blocks = env.b.dispatch(index, probabilities);
  std::map<const zend_op*, Builder::Label> labels;
  for (size_t i = 0; i < targets.size(); ++i) {
    env.b.setBlock(blocks[i]);
    env.b.jump(labels[targets[i]]);
  }
  for (const auto& [target, label] : labels) {
    env.resume({label.block, state});
    goTo(env, *target);
  }
}

// Looks the subject up in the opline's own table, whose values are the distances to the targets.
void switchThroughHash(Env& env, Instr* found, std::span<const Case> cases) {
  Builder& b = env.b;
  goToIf(env, b.isZero(b.load(found, field::kJumpTableType)), *zend::jumpTargetOf(*env.op));
  const zend_array* table = Z_ARR_P(zend::op2(*env.op).literal);
  std::vector<const zend_op*> targets(table->nNumUsed, cases.front().target);
  for (uint32_t i = 0; i < table->nNumUsed; ++i) {
    const zval* offset = ZEND_HASH_ELEMENT(table, i);
    if (!Z_ISUNDEF_P(offset)) targets[i] = ZEND_OFFSET_TO_OPLINE(env.op, Z_LVAL_P(offset));
  }
  Instr* distance = b.emit(Op::Sub, {found, b.pointer(table->arData)});
  goThroughTable(env, b.emit(Op::Shr, distance, HT_IS_PACKED(table) ? 4 : 5), targets);
}

void switchOnLong(Env& env, Instr* subject, std::span<const Case> cases) {
  Builder& b = env.b;
  const zend_op& otherwise = *zend::jumpTargetOf(*env.op);
  if (cases.size() <= kComparedCaseLimit) {
    for (const Case& one : cases) goToIf(env, b.compare(Cond::Eq, subject, one.index), *one.target);
    return goTo(env, otherwise);
  }
  const auto [lowest, highest] = std::ranges::minmax(cases, {}, &Case::index);
  const zend_ulong span = static_cast<zend_ulong>(highest.index) - lowest.index;
  if (span >= kTableSpanLimit) {
    Instr* table = b.pointer(Z_ARR_P(zend::op2(*env.op).literal));
    return switchThroughHash(env, env.call(helper::findIndex, {table, subject}), cases);
  }
  std::vector<const zend_op*> targets(span + 1, &otherwise);
  for (const Case& one : cases) targets[one.index - lowest.index] = one.target;
  Instr* index = b.emit(Op::Sub, subject, lowest.index);
  goToIf(env, b.compare(Cond::Above, index, static_cast<int64_t>(span)), otherwise);
  goThroughTable(env, index, targets);
}

void switchOnString(Env& env, const Value& subject) {
  Builder& b = env.b;
  std::vector<Case> cases = casesOf(env, true);
  const zend_op& otherwise = *zend::jumpTargetOf(*env.op);
  const auto lengthOf = [](const Case& one) { return ZSTR_LEN(one.string); };
  if (isCharacter(env, subject) ||
      std::ranges::all_of(cases, [&](const Case& one) { return lengthOf(one) == 1; })) {
    std::erase_if(cases, [&](const Case& one) { return lengthOf(one) != 1; });
    for (Case& one : cases) one.index = static_cast<uint8_t>(ZSTR_VAL(one.string)[0]);
    goToIf(env, b.compare(Cond::Ne, stringLength(env, subject), 1), otherwise);
    return switchOnLong(env, firstByte(env, subject), cases);
  }
  if (cases.size() > kComparedStringLimit || lengthOf(std::ranges::max(cases, {}, lengthOf)) > 8) {
    Instr* table = b.pointer(Z_ARR_P(zend::op2(*env.op).literal));
    return switchThroughHash(env, env.call(helper::findString, {table, subject.payload}), cases);
  }
  for (const Case& one : cases) {
    goToIf(env, areIdenticalStrings(env, subject, makeString(b, one.string)), *one.target);
  }
  goTo(env, otherwise);
}

}  // namespace

bool translateConditionalJump(Env& env) {
  const uint8_t opcode = env.op->opcode;
  const Input input = read(env, zend::op1(*env.op), env.profile->op1);
  Instr* truthy = isTruthy(env, input.value, input.expected);
  const Drop drop = discard(env, input);
  const bool keepsResult = opcode == ZEND_JMPZ_EX || opcode == ZEND_JMPNZ_EX;
  const bool jumpsIfTrue = opcode == ZEND_JMPNZ || opcode == ZEND_JMPNZ_EX;
  if (keepsResult) env.setResult(makeBool(env.b, truthy));
  env.release({drop});
  Path fallen = env.split(jumpsIfTrue ? truthy : env.b.isZero(truthy), jumpProbability(env),
                          input.value.type.is(types::Long));
  const auto learn = [&](bool isTrue) {
    if (keepsResult) env.setResult(makeValue(env.b, isTrue ? types::True : types::False));
    if (isTrue && input.operand.isLocal() && env.b.reachable()) {
      env.refine(input.value, types::Plain - types::Null - types::False);
    }
  };
  learn(jumpsIfTrue);
  goTo(env, *zend::jumpTargetOf(*env.op));
  env.resume(std::move(fallen));
  learn(!jumpsIfTrue);
  return true;
}

bool translateCoalesce(Env& env) {
  const bool skipsNull = env.op->opcode == ZEND_COALESCE;
  const Input input = read(env, zend::op1(*env.op), env.profile->op1,
                           skipsNull ? Undefined::Allowed : Undefined::Warns);
  Instr* keeps = skipsNull ? isSet(env, input.value) : isTruthy(env, input.value, input.expected);
  Path fallen = env.split(keeps, jumpProbability(env));
  if (env.b.reachable()) {
    Input kept = input;
    kept.value = env.refine(input.value, types::Plain - types::Null);
    env.setResult(take(env, kept));
    goTo(env, *zend::jumpTargetOf(*env.op));
  }
  env.resume(std::move(fallen));
  if (!env.b.reachable()) return true;
  // An empty array has no destructor, and no object is false without the engine.
  const Drop drop = discard(env, input);
  if (!skipsNull) env.releaseOne(drop, ExitKind::Stay);
  return true;
}

bool translateJumpIfNull(Env& env) {
  if (env.profile->op1.reference()) return false;
  const Input input = read(env, zend::op1(*env.op), env.profile->op1);
  if (input.outer.type.mayBe(types::Reference)) return false;
  Path fallen = env.split(hasType(env.b, input.value, types::Null), jumpProbability(env));
  const uint32_t chain = env.op->extended_value & ZEND_SHORT_CIRCUITING_CHAIN_MASK;
  env.consume(input.operand);
  env.setResult(makeValue(env.b, chain == ZEND_SHORT_CIRCUITING_CHAIN_EXPR    ? types::Null
                                 : chain == ZEND_SHORT_CIRCUITING_CHAIN_ISSET ? types::False
                                                                              : types::True));
  goTo(env, *zend::jumpTargetOf(*env.op));
  env.resume(std::move(fallen));
  if (env.b.reachable()) env.refine(input.value, types::Plain - types::Null);
  return true;
}

bool translateSwitch(Env& env) {
  const uint8_t opcode = env.op->opcode;
  const Type keys = opcode == ZEND_SWITCH_LONG     ? types::Long
                    : opcode == ZEND_SWITCH_STRING ? types::String
                                                   : types::Long | types::String;
  const Type expected = expectedOf(env, zend::op1(*env.op), env.profile->op1);
  if (!expected.mayBe(keys)) return false;
  const Input input = read(env, zend::op1(*env.op), env.profile->op1);
  forEachKind(env, input.value, expected & keys, input.expected, [&](const Value& subject) {
    if (!env.b.reachable()) return;
    subject.type.is(types::Long) ? switchOnLong(env, subject.payload, casesOf(env, false))
                                 : switchOnString(env, subject);
  });
  return true;
}

}  // namespace tusk::translate
