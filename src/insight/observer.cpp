#include "insight/observer.h"

#include <algorithm>

#include "insight/wording.h"
#include "profile/recorder.h"

namespace tusk::insight {
namespace {

using profile::OplineProfile;
using profile::Seen;
using Subject = Event::Subject;

// After so many failures of a guard, a look at its operands shows nothing new.
constexpr uint64_t kFailuresLookedInto = 64;

const zval* writtenProperty(zend_execute_data& frame, const zend_op& op) {
  if (!writesProperty(op) || (op.op1_type != IS_UNUSED && op.op1_type != IS_CV)) return nullptr;
  const zval* object = op.op1_type == IS_CV ? ZEND_CALL_VAR(&frame, op.op1.var) : &frame.This;
  if (Z_TYPE_P(object) != IS_OBJECT) return nullptr;
  const zend_property_info* property = zend::findProperty(
      Z_OBJCE_P(object), Z_STR_P(zend::op2(op).literal), frame.func->common.scope);
  return property != nullptr ? OBJ_PROP(Z_OBJ_P(object), property->offset) : nullptr;
}

// Of the variable or property that `op` writes. Empty for null, which most things start as.
ir::Type writtenType(zend_execute_data& frame, const zend_op& op) {
  const zend::Operand local = writtenLocal(op);
  const zval* value =
      local.isLocal() ? ZEND_CALL_VAR(&frame, local.offset) : writtenProperty(frame, op);
  if (value == nullptr) return {};
  Seen seen;
  seen.add(*value);
  return valueTypesOf(seen);
}

void finishWatch(zend_execute_data& frame, const zend_op& op) {
  Watch& watch = thisThread->watch;
  const zend_op* write = std::exchange(watch.write, nullptr);
  if (write == nullptr || watch.next != &op || watch.frame != &frame) return;
  // The oplines that were watched may have been freed since, and these put in their place.
  const FunctionRecord& record = *profile::recordOf(frame.func->op_array);
  if (write < record.oplines) return;
  const ir::Type after = writtenType(frame, *write);
  if (after.isEmpty() || after == watch.before) return;
  databaseOf(*record.cache)
      .count({.kind = Event::Kind::TypeChange,
              .record = &record,
              .opline = static_cast<uint32_t>(write - record.oplines),
              .typesBefore = watch.before.bits(),
              .typesAfter = after.bits()});
}

// Compares what is there now with what the translation was made for.
class Surprises {
 public:
  Surprises(const FunctionRecord& record, zend_execute_data& frame)
      : record_{record},
        frame_{frame},
        opline_{static_cast<uint32_t>(frame.opline - record.oplines)} {}

  void findInOperands() {
    const OplineProfile& known = record_.profile->oplines[opline_];
    profile::Targets classes{};
    OplineProfile now{};
    now.targets = &classes;
    const zend_op& op = *frame_.opline;
    opline_ < record_.profile->bodyStart ? profile::observeParameter(record_, frame_, op, now)
                                         : profile::observe(record_, frame_, op, {}, now);
    compare(Subject::Op1, known.op1, now.op1);
    compare(Subject::Op2, known.op2, now.op2);
    compare(Subject::Data, known.data, now.data);
    compare(Subject::Element, known.element, now.element);
    const void* ce = classes.only();
    const auto seen = known.targetsOrNone().known();
    if (ce != nullptr && !zend::endsCall(op) && !seen.empty() &&
        std::ranges::none_of(seen, [&](const auto& entry) { return entry.target == ce; })) {
      databaseOf(*record_.cache)
          .count({Event::Kind::Surprise, &record_, opline_, ce, 0, {}, Subject::Class});
    }
  }

  void findInLoopVariables() {
    const profile::LoopProfile* loop = profile::loopAt(record_.profile->loops, opline_);
    if (loop == nullptr) return;
    const uint32_t locals =
        std::min<uint32_t>(frame_.func->op_array.last_var, profile::LoopProfile::kLocalLimit);
    for (uint32_t local = 0; local < locals; ++local) {
      Seen known = loop->onEntry[local];
      known.add(loop->onBackEdge[local].content());
      Seen now;
      now.add(*ZEND_CALL_VAR_NUM(&frame_, local));
      // Before its first round, a loop's own variables are not set, which is no news.
      if (!now.content().is(ir::types::Undef)) compare(Subject::Local, known, now, local);
    }
  }

 private:
  void compare(Subject subject, Seen known, Seen now, uint32_t local = 0) {
    if (known.content().isEmpty() || now.content().is(known.content())) return;
    databaseOf(*record_.cache)
        .count({Event::Kind::Surprise,
                &record_,
                opline_,
                nullptr,
                local,
                {},
                subject,
                known.content().bits(),
                now.content().bits()});
  }

  const FunctionRecord& record_;
  zend_execute_data& frame_;
  uint32_t opline_;
};

}  // namespace

void noteProfiling(FunctionRecord& record) {
  keepReadable(record);
  databaseOf(*record.cache).count({Event::Kind::Profiled, &record});
}

void noteOpline(zend_execute_data& frame, const zend_op& op) {
  finishWatch(frame, op);
  const ir::Type before = writtenType(frame, op);
  if (!before.isEmpty()) thisThread->watch = {&op, zend::nextOf(op), &frame, before};
}

void noteFailure(runtime::ExitToken token, zend_execute_data& frame) {
  finishWatch(frame, *frame.opline);
  const FunctionRecord& record = *profile::recordOf(frame.func->op_array);
  const uint64_t count = databaseOf(*record.cache)
                             .count({Event::Kind::GuardFailed, &record,
                                     static_cast<uint32_t>(frame.opline - record.oplines),
                                     reinterpret_cast<const void*>(uintptr_t{token.subject}),
                                     static_cast<uint32_t>(token.version), token.reason});
  if (!isInspecting() || count == 0 || count > kFailuresLookedInto || record.profile == nullptr ||
      token.reason == runtime::ExitReason::Unreached ||
      token.reason == runtime::ExitReason::Outgrown)
    return;
  Surprises surprises{record, frame};
  surprises.findInOperands();
  surprises.findInLoopVariables();
}

void keepReadable(FunctionRecord& record) {
  if (!isInspecting() || record.cache->isShared() || record.cache->metadata.contains(record.code))
    return;
  const zend_op_array& code = *record.code;
  if (code.function_name != nullptr && (code.fn_flags & ZEND_ACC_CLOSURE) == 0) return;
  auto* copy = record.cache->allocate<zend_op_array>();
  if (copy == nullptr || code.refcount == nullptr) return;
  // The end of the request frees what these two counts hold on to.
  ++*code.refcount;
  if (code.function_name != nullptr) zend_string_addref(code.function_name);
  *copy = code;
  record.code = copy;
}

}  // namespace tusk::insight
