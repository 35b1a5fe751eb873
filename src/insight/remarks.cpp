#include "insight/remarks.h"

#include <fmt/format.h>

#include <algorithm>

#include "insight/wording.h"

namespace tusk::insight {
namespace {

using profile::OplineProfile;
using runtime::ExitReason;
using Subject = Event::Subject;

// Telling two classes apart costs one comparison.
constexpr size_t kManyClasses = 3;

std::string wordsFor(uint16_t bits) {
  const ir::Type types{bits};
  std::vector<std::string> names = namesOf(types);
  if (types.mayBe(ir::types::True) != types.mayBe(ir::types::False))
    std::ranges::replace(names, "bool", types.mayBe(ir::types::True) ? "true" : "false");
  return listOf(names, "or");
}

std::string orElse(const std::string& name, const char* standIn) {
  return name.empty() ? standIn : name;
}

bool receives(const zend_op& op) { return op.opcode == ZEND_RECV || op.opcode == ZEND_RECV_INIT; }

// What a variable holds before `foreach` or `=` sets it is nothing that the program reads.
bool isNotSetYet(const zend_op& op, const Event::Key& surprise) {
  const bool isLoop = op.opcode == ZEND_FE_FETCH_R || op.opcode == ZEND_FE_FETCH_RW;
  const Subject target = isLoop ? Subject::Op2 : Subject::Op1;
  return (isLoop || op.opcode == ZEND_ASSIGN) && surprise.subject == target &&
         ir::Type{surprise.typesAfter}.is(ir::types::Undef);
}

class Remarks {
 public:
  Remarks(const FunctionRecord& record, std::span<const Event* const> events,
          profile::Viewer& viewer)
      : record_{record}, code_{*record.code}, events_{events}, viewer_{viewer} {}

  std::vector<dump::Remark> find() {
    for (const Event* event : events_) {
      if (event->key.kind == Event::Kind::TypeChange) addTypeChange(event->key);
      if (event->key.kind == Event::Kind::GuardFailed) addFailure(*event);
    }
    for (uint32_t index = 0; record_.profile != nullptr && index < code_.last; ++index) {
      addMixedParameter(code_.opcodes[index]);
      addClasses(code_.opcodes[index]);
    }
    std::ranges::stable_sort(remarks_, {}, &dump::Remark::line);
    return std::move(remarks_);
  }

 private:
  const OplineProfile& profileOf(const zend_op& op) const {
    return record_.profile->oplines[&op - code_.opcodes];
  }

  void add(const char* kind, const zend_op& op, const std::string& what, uint64_t count = 0) {
    const std::string text = fmt::format("{} at line {}", what, op.lineno);
    const auto same = std::ranges::find(remarks_, text, &dump::Remark::text);
    same == remarks_.end() ? remarks_.push_back({kind, op.lineno, count, text})
                           : void(same->count += count);
  }

  // Reusing a variable for something else costs nothing, unless some opline meets both types.
  bool isSeenAsBoth(zend::Operand local, const Event::Key& change) const {
    const auto meetsBoth = [&](zend::Operand operand, profile::Seen seen) {
      return operand.isLocal() && operand.offset == local.offset &&
             seen.content().mayBe(ir::Type{change.typesBefore}) &&
             seen.content().mayBe(ir::Type{change.typesAfter});
    };
    return std::ranges::any_of(std::span{code_.opcodes, code_.last}, [&](const zend_op& op) {
      const OplineProfile& seen = profileOf(op);
      const bool overwrites = op.opcode == ZEND_ASSIGN || op.opcode == ZEND_FE_FETCH_R;
      return (!overwrites && meetsBoth(zend::op1(op), seen.op1)) ||
             (op.opcode != ZEND_FE_FETCH_R && meetsBoth(zend::op2(op), seen.op2)) ||
             (zend::hasOpData(op) && meetsBoth(zend::opData(op), seen.data));
    });
  }

  void addTypeChange(const Event::Key& change) {
    const zend_op& op = code_.opcodes[change.opline];
    const zend::Operand local = writtenLocal(op);
    if (local.isLocal() && (record_.profile == nullptr || !isSeenAsBoth(local, change))) return;
    add("type", op,
        fmt::format("{} turns from {} to {}",
                    local.isLocal() ? nameOf(code_, op, local) : memberOf(code_, op),
                    wordsFor(change.typesBefore), wordsFor(change.typesAfter)));
  }

  void addMixedParameter(const zend_op& op) {
    const std::vector<std::string> types = namesOf(valueTypesOf(profileOf(op).op1));
    if (!receives(op) || types.size() < 2) return;
    add("type", op,
        fmt::format("{} arrives as {}", nameOf(code_, op, zend::resultOf(op)),
                    listOf(types, "or")));
  }

  void addClasses(const zend_op& op) {
    const bool reachesMember =
        op.opcode == ZEND_INIT_METHOD_CALL || op.opcode == ZEND_FETCH_OBJ_R || writesProperty(op);
    if (!reachesMember) return;
    const profile::Targets targets = viewer_.visibleClasses(record_, profileOf(op).targetsOrNone());
    if (targets.known().size() < kManyClasses) return;
    std::vector<std::string> names;
    for (const profile::Targets::Entry& entry : targets.known())
      names.push_back(nameOf(*static_cast<zend::Class>(entry.target.get())));
    const std::string count =
        fmt::format("{}{}", targets.others > 0 ? "more than " : "", names.size());
    if (targets.others > 0) names.emplace_back("others");
    const char* standIn =
        op.opcode == ZEND_INIT_METHOD_CALL ? "a method call" : "a property access";
    add("classes", op,
        fmt::format("{} meets {} classes ({})", orElse(memberOf(code_, op), standIn), count,
                    listOf(names, "and")));
  }

  std::string subjectOf(const zend_op& op, const Event::Key& surprise) const {
    switch (surprise.subject) {
      case Subject::Op2:
        return nameOf(code_, op, zend::op2(op));
      case Subject::Data:
        return nameOf(code_, op, zend::opData(op));
      case Subject::Element:
        return op.opcode == ZEND_FE_FETCH_R ? "the next element" : memberOf(code_, op);
      case Subject::Local:
        return nameOf(code_, op, {IS_CV, zend::slotOffset(surprise.number), nullptr});
      default:
        return nameOf(code_, op, receives(op) ? zend::resultOf(op) : zend::op1(op));
    }
  }

  std::vector<std::string> surprisesAt(uint32_t opline) const {
    const zend_op& op = code_.opcodes[opline];
    std::vector<std::string> surprises;
    std::vector<std::string> classes;
    std::string unset;
    for (const Event* event : events_) {
      const Event::Key& key = event->key;
      if (key.kind != Event::Kind::Surprise || key.opline != opline) continue;
      if (key.subject == Subject::Class) {
        const zend_class_entry& ce = *static_cast<zend::Class>(key.address);
        if (viewer_.maySee(record_, ce)) classes.push_back(nameOf(ce));
        continue;
      }
      if (isNotSetYet(op, key)) {
        unset = subjectOf(op, key);
        continue;
      }
      const std::string text =
          fmt::format("{} is {} instead of {}", orElse(subjectOf(op, key), "a value"),
                      wordsFor(key.typesAfter), wordsFor(key.typesBefore));
      if (std::ranges::count(surprises, text) == 0) surprises.push_back(text);
    }
    if (classes.size() > profile::Targets::kLimit) {
      classes.resize(profile::Targets::kLimit);
      classes.emplace_back("others");
    }
    if (!classes.empty())
      surprises.push_back("a new class turns up (" + listOf(classes, "and") + ")");
    if (surprises.empty() && !unset.empty()) surprises.push_back(unset + " gets its first value");
    return surprises;
  }

  std::string causeOfMiss(const zend_op& op) const {
    if (zend::beginsCall(op) || zend::endsCall(op)) return "a call goes to a new function";
    const std::string member = memberOf(code_, op);
    if (!member.empty()) return member + " is missing or needs special handling";
    const uint32_t operation = op.opcode == ZEND_ASSIGN_OP ? op.extended_value : op.opcode;
    if ((operation >= ZEND_ADD && operation <= ZEND_MUL) ||
        (operation >= ZEND_PRE_INC && operation <= ZEND_POST_DEC))
      return "an int overflows";
    if (operation == ZEND_DIV || operation == ZEND_MOD)
      return "a division has a new kind of result or divisor";
    return fmt::format("{} meets a rare case", zend_get_opcode_name(op.opcode));
  }

  std::string causeOf(const Event::Key& failure) const {
    if (failure.reason == ExitReason::Unreached) return "the program takes a new way";
    if (failure.reason == ExitReason::Outgrown) return "a callee has become hot enough to inline";
    const std::vector<std::string> surprises = surprisesAt(failure.opline);
    if (!surprises.empty()) return listOf(surprises, "and");
    if (failure.reason == ExitReason::Miss) return causeOfMiss(code_.opcodes[failure.opline]);
    if (failure.reason == ExitReason::Hoisted)
      return "a check that was moved before the loop fails";
    return "a value has a new type, class or kind of array";
  }

  void addFailure(const Event& event) {
    add("guard", code_.opcodes[event.key.opline], causeOf(event.key), event.count);
  }

  const FunctionRecord& record_;
  const zend_op_array& code_;
  std::span<const Event* const> events_;
  profile::Viewer& viewer_;
  std::vector<dump::Remark> remarks_;
};

}  // namespace

std::vector<dump::Remark> remarksOn(const FunctionRecord& record,
                                    std::span<const Event* const> events, profile::Viewer& viewer) {
  return Remarks{record, events, viewer}.find();
}

}  // namespace tusk::insight
