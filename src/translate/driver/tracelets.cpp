#include "translate/driver/tracelets.h"

#include <stdexcept>

#include "profile/recorder.h"

namespace tusk::translate {
namespace {

// The last tracelet of a chain leaves its first opline to the engine's handler, so it never fails.
constexpr uint16_t kChainLimit = 3;

template <typename T>
T* allocate(Env& env, size_t count = 1) {
  T* memory = env.job.record.cache->allocate<T>(count);
  if (memory == nullptr) throw std::runtime_error{"the cache is full"};
  return memory;
}

void jumpThrough(Env& env, profile::Link& link) {
  Builder& b = env.b;
  env.running().opline = env.code().opcodes + link.opline;
  env.state.flush(b);
  Instr* code = b.load(b.pointer(&link), field::kLinkCode);
  const runtime::ExitToken token{reinterpret_cast<uintptr_t>(&link), ExitKind::Link,
                                 ExitReason::Planned, 0};
  b.guard(code, b.unit().newState({}, {}, token.bits()));
  b.terminate(Op::TailJump, {code});
}

}  // namespace

bool LiveTypes::isUntouched(Operand operand) const {
  return !operand.isSlot() || !written_.contains(operand.offset);
}

// For a slot that the tracelet has written, tells what is known of it, and whether that will do.
bool LiveTypes::describe(Operand operand, Seen& seen) const {
  if (isUntouched(operand)) return true;
  const Slot* slot = env_.state.find(0, operand.offset);
  if (slot == nullptr || slot->bare) return slot != nullptr;
  const Type type = slot->value.type;
  if (type.is(types::Plain | types::Undef)) seen.add(type);
  return (type.isSingle() || type.is(types::Bool)) && type.is(types::Plain | types::Undef) &&
         (!type.is(types::Object) || type.exactClass() != nullptr);
}

const profile::OplineSnapshot* LiveTypes::observe(const zend_op& op) {
  const Job& job = env_.job;
  const bool first = std::exchange(first_, false);
  const Operand data = zend::hasOpData(op) ? zend::opData(op) : Operand{IS_UNUSED, 0, nullptr};
  profile_ = {};
  targets_ = {};
  profile_.targets = &targets_;
  profile_.count = 1;
  profile_.names = profile::Names::of(op, job.record);
  if (first && job.link->chainLength >= kChainLimit) profile_.misses = UINT8_MAX;
  if (env_.activation->indexOf(op) < zend::bodyStartOf(env_.code())) {
    profile::observeParameter(job.record, *job.liveFrame, op, profile_);
    return &profile_;
  }
  if (!describe(zend::op1(op), profile_.op1) || !describe(zend::op2(op), profile_.op2) ||
      !describe(data, profile_.data)) {
    return nullptr;
  }
  profile::observe(
      job.record, *job.liveFrame, op,
      {isUntouched(zend::op1(op)), isUntouched(zend::op2(op)), isUntouched(data), first}, profile_);

  const auto note = [&](Operand operand, bool mayWrite) {
    if (operand.isTemporary() || (operand.isLocal() && mayWrite)) written_.insert(operand.offset);
  };
  if (!zend::keepsOp1(op)) note(zend::op1(op), zend::mayWriteOp1(op));
  note(zend::op2(op), zend::mayWriteOp2(op));
  note(zend::resultOf(op), true);
  note(data, true);
  return &profile_;
}

void linkTo(Env& env, const zend_op& target) {
  if (!env.b.reachable()) return;
  profile::FunctionRecord& record = *profile::recordOf(env.code());
  if (record.links == nullptr) record.links = allocate<profile::Link*>(env, env.code().last);
  profile::Link*& link = record.links[env.activation->indexOf(target)];
  if (link == nullptr) {
    auto* made = allocate<profile::Link>(env);
    made->opline = env.activation->indexOf(target);
    link = made;
  }
  jumpThrough(env, *link);
}

void linkAfterMiss(Env& env) {
  const profile::Link& head = *env.job.link;
  if (env.activation->indexOf(*env.op) != head.opline) return linkTo(env, *env.op);
  auto* next = allocate<profile::Link>(env);
  *next = {nullptr, head.opline, static_cast<uint16_t>(head.chainLength + 1)};
  jumpThrough(env, *next);
}

}  // namespace tusk::translate
