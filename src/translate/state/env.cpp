#include "translate/state/env.h"

#include <algorithm>
#include <stdexcept>
#include "ir/effects.h"

namespace tusk::translate {
namespace {

// Else the path of the engine's handler could not meet the translation's own again.
bool keepsFrames(const zend_op& op) {
  return !zend::beginsCall(op) && !zend::endsCall(op) && !zend::mayMoveCall(op) &&
         op.opcode != ZEND_RETURN;
}

}  // namespace

Env::Env(const Job& job, KeyDrafts& keys, ir::Unit& unit, Report& report)
    : b{unit}, job{job}, keys{keys}, report{report} {}

const region::CallMap& Env::calls() {
  return callMaps_.try_emplace(code().opcodes, code()).first->second;
}

void Env::beginOpline(const zend_op& opline, const profile::OplineSnapshot& seen) {
  op = report.current = running().opline = &opline;
  profile = &seen;
  b.setOrigin(report.positions.size());
  report.positions.push_back({&code(), activation->indexOf(opline), activation->depth});
  ++translatedOplines;
}

Slot& Env::slot(Operand operand) {
  // FETCH_STATIC_PROP_IS leaves a temporary undefined.
  const Type unknown = operand.isLocal()            ? types::Stored
                       : operand.kind == IS_TMP_VAR ? types::Plain | types::Undef
                                                    : types::Any;
  Slot& known = state.slot(activation->depth, operand.offset, unknown);
  if (!known.value.type.is(unknown) && known.value.type.mayBe(unknown)) {
    known.value = narrow(b, known.value, unknown);
  }
  return known;
}

void Env::setSlot(uint32_t offset, const Value& value) {
  state.set(b, activation->depth, offset, value);
}

void Env::setResult(const Value& value) {
  if (zend::resultOf(*op).isSlot()) setSlot(op->result.var, value);
}

void Env::consume(Operand operand) {
  if (!operand.isTemporary()) return;
  state.drop(activation->depth, operand.offset);
}

uint64_t Env::token(ExitKind kind, ExitReason reason) const {
  return runtime::ExitToken{reinterpret_cast<uintptr_t>(job.site), kind, reason, job.version}
      .bits();
}

ir::State* Env::stateAt(const zend_op& opline, ExitKind kind, ExitReason reason) {
  StackEntry& entry = state.stack[state.runningDepth()];
  const zend_op* current = std::exchange(entry.opline, &opline);
  // Throwing overwrites the opline in memory, and the exit needs the true one.
  const bool throws = kind == ExitKind::Throw || kind == ExitKind::ThrowIfRaised;
  Instr* stored = entry.storedWord(HeaderWord::Opline);
  if (throws) entry.storedWord(HeaderWord::Opline) = nullptr;
  state.listPendingStores(b, stores_);
  ir::State* result = b.unit().newSplitState(stores_, token(kind, reason));
  entry.storedWord(HeaderWord::Opline) = stored;
  entry.opline = current;
  return result;
}

ir::State* Env::emptyState(ExitKind kind, ExitReason reason) {
  return b.unit().newState({}, {}, token(kind, reason));
}

ir::State* Env::exitBefore(ExitReason reason) { return stateAt(*op, ExitKind::Resume, reason); }

void Env::guard(Instr* condition, ExitReason reason, bool protectsNothing) {
  b.guard(condition, exitBefore(reason), protectsNothing);
}

void Env::exitUnless(Instr* condition, ExitReason reason) {
  if (b.reachable() && !condition->isConst(1)) guard(condition, reason, true);
}

void Env::stress() {
  if (job.options.stressesExits)
    exitUnless(call(helper::passesUnderStress, {}), ExitReason::Stress);
}

Instr* Env::unlessStressed(Instr* condition) {
  if (!job.options.stressesSlowPaths) return condition;
  return b.emit(Op::And, {condition, call(helper::staysFastUnderStress, {})});
}

void Env::leaveIfExposed(const zend_op& next) {
  if (!std::exchange(state.mayBeExposed, false) || !b.reachable()) return;
  Instr* info = b.load(frame().address, field::kFrameInfo);
  b.guard(b.compare(Cond::NoBits, info, ZEND_CALL_HAS_SYMBOL_TABLE),
          stateAt(next, ExitKind::Resume), true);
}

void Env::fallBackUnless(Instr* condition, double probability) {
  if (ir::Block* failed = b.branch(condition, probability)) {
    failed->cold = true;
    fallbacks.push_back({failed, state});
  }
}

void Env::require(Instr* condition, ExitReason reason, bool protectsNothing) {
  if (!b.reachable() || (condition->isConst() && condition->imm != 0)) return;
  stress();
  requireSuccess(condition, reason, protectsNothing);
}

void Env::requireSuccess(Instr* condition, ExitReason reason, bool protectsNothing) {
  if (!b.reachable()) return;
  const bool inPlace = profile->misses > 0 && keepsFrames(*op);
  if (isTracelet() || inPlace) return fallBackUnless(condition, 0.97);
  guard(condition, reason, protectsNothing);
}

void Env::requireUsually(Instr* condition) {
  keepsFrames(*op) ? fallBackUnless(condition, ir::kLikely) : require(condition);
}

Value Env::refine(const Value& value, Type type) {
  state.refine(b, value, type);
  return narrow(b, value, type);
}

Value Env::requireType(const Value& value, Type wanted, Type seen) {
  if (value.type.is(wanted) && wanted.baseClass() == nullptr) return value;
  Instr* fits = hasType(b, value, wanted);
  (seen & value.type).is(wanted) ? require(fits, ExitReason::Type) : requireUsually(fits);
  return refine(value, wanted);
}

Instr* Env::checked(Op operation, Instr* lhs, Instr* rhs) {
  const auto pick = [&](Op add, Op sub, Op mul) {
    return operation == Op::Add ? add : operation == Op::Sub ? sub : mul;
  };
  if (isTracelet() || profile->misses > 0) {
    require(
        b.isZero(b.emit(pick(Op::AddOverflows, Op::SubOverflows, Op::MulOverflows), {lhs, rhs})));
    return b.emit(operation, {lhs, rhs});
  }
  return b.emit(pick(Op::AddChecked, Op::SubChecked, Op::MulChecked), {lhs, rhs},
                exitBefore(ExitReason::Miss));
}

Path Env::split(Instr* condition, double probability, bool protectsNothing) {
  ir::Block* other = b.branch(condition, probability, protectsNothing);
  return {other, state};
}

void Env::resume(Path path) {
  b.setBlock(path.block);
  state = std::move(path.state);
}

void Env::suspend(std::vector<Path>& paths) {
  if (b.reachable()) paths.push_back({b.block(), state});
  b.setBlock(nullptr);
}

void Env::merge(std::vector<Path>& paths) {
  if (paths.empty()) return;
  suspend(paths);
  state = mergePaths(b, paths);
  paths.clear();
}

const void* Env::addressOf(const Helper& helper) const {
  return job.options.verify || job.options.stressesSlowPaths ? helper.checkedAddress
                                                             : helper.address;
}

void Env::forgetWhatChanges(const Instr& instr) {
  if ((ir::effectsOf(instr).writes & ir::alias::Global) != 0) state.forgetVisibleLocals();
}

Instr* Env::call(const Helper& helper, std::initializer_list<Instr*> args) {
  if (helper.power >= ir::Power::Collects) state.flush(b);
  Instr* instr = callAsIs(helper, args);
  forgetWhatChanges(*instr);
  state.mayBeExposed |= helper.power == ir::Power::RunsPhp && !frame().dynamicScope;
  return instr;
}

Instr* Env::callAsIs(const Helper& helper, std::initializer_list<Instr*> args) {
  if (args.size() != helper.arity) throw std::logic_error{"a helper is given the wrong arguments"};
  Instr* instr = b.unit().newInstr(Op::Call, args);
  instr->imm = reinterpret_cast<int64_t>(addressOf(helper));
  instr->name = helper.name;
  instr->rep = helper.result;
  instr->reads = helper.reads;
  instr->writes = helper.writes;
  instr->power = helper.power;
  return b.emitVerbatim(instr);
}

Instr* Env::allocate(const Helper& helper, std::span<Instr* const> constants) {
  Instr* instr = b.unit().newInstr(Op::Allocate, constants);
  instr->imm = reinterpret_cast<int64_t>(addressOf(helper));
  instr->name = helper.name;
  return b.emitVerbatim(instr);
}

void Env::slowCall(const Helper& helper, Instr* argument) {
  if (helper.power > ir::Power::Collects) throw std::logic_error{"a slow call may do too much"};
  Instr* instr = b.unit().newInstr(Op::SlowCall, {argument});
  instr->imm = reinterpret_cast<int64_t>(addressOf(helper));
  instr->name = helper.name;
  instr->state = stateAt(*op, ExitKind::Stay);
  forgetWhatChanges(*b.emitVerbatim(instr));
}

// Where destructors are the rule, storing the state is cheaper than a slow path that undoes it.
void Env::destroyIfLastOwner(const Value& value, ExitKind onException, Builder::Label& done) {
  state.flush(b);
  Builder::Label other;
  b.orJump(hasType(b, value, types::Object), other, 0.7);
  b.orJump(b.compare(Cond::Eq, b.load(value.payload, field::kCount), 1, Width::Bits32), other, 0.7);
  call(helper::releaseLastOwner, {value.payload});
  if (onException == ExitKind::ThrowIfRaised) checkException();
  b.jump(done);
  b.bind(other);
}

void Env::releaseOne(const Drop& drop, ExitKind onException) {
  const Value& value = drop.value;
  if (!b.reachable() || !value.mayBeCounted()) return;
  if (!value.mayHaveDestructor()) {
    b.emit(Op::ReleaseString, {value.payload, value.tag});
    return;
  }
  Builder::Label done;
  if (profile->saw(profile::Saw::Destructor) && value.type.mayBe(types::Object))
    destroyIfLastOwner(value, onException, done);
  const bool direct =
      drop.check == ir::RootCheck::ThroughReference && !value.type.mayBe(types::Reference);
  Instr* instr = b.unit().newInstr(Op::Release, {value.payload, value.tag});
  instr->imm = static_cast<int64_t>(direct ? ir::RootCheck::Direct : drop.check);
  instr->state = stateAt(*op, onException);
  instr->stays = onException == ExitKind::Stay && value.literal != nullptr;
  forgetWhatChanges(*instr);
  b.emit(instr);
  if (done.block == nullptr) return;
  b.jump(done);
  b.bind(done);
}

void Env::release(std::span<const Drop> drops, bool mayHaveThrown) {
  ptrdiff_t reentrant = 0;
  for (const Drop& drop : drops) {
    // If the array is never allocated, each of its elements is released here.
    const ptrdiff_t parts = drop.value.literal != nullptr ? drop.value.literal->containers() : 0;
    if (drop.value.mayHaveDestructor()) reentrant += std::max<ptrdiff_t>(parts, 1);
  }
  const bool checksAtEnd = mayHaveThrown || reentrant > 1;
  // Only an opline's very last step can leave from its slow path, so strings go first.
  for (const Drop& drop : drops) {
    if (!drop.value.mayHaveDestructor()) releaseOne(drop, ExitKind::Stay);
  }
  for (const Drop& drop : drops) {
    if (!drop.value.mayHaveDestructor()) continue;
    releaseOne(drop, checksAtEnd ? ExitKind::Stay : ExitKind::ThrowIfRaised);
  }
  if (checksAtEnd) checkException();
}

void Env::checkException() {
  if (b.reachable()) b.guard(b.isZero(hasException()), stateAt(*op, ExitKind::Throw), true);
}

Instr* Env::hasException() { return b.load(field::kException); }

}  // namespace tusk::translate
