#include "profile/conversion.h"

#include <algorithm>

#include "profile/naming.h"
#include "profile/recorder.h"
#include "zend/oplines.h"

namespace tusk::profile {
namespace {

using saved_profile::Opline;
using Named = saved_profile::Target;

static_assert(Targets::kLimit == saved_profile::Targets::kLimit &&
              OplineProfile::kVariedPosition == Opline::kVariedPosition);

// Leaves the recorder room to count on.
constexpr uint32_t kCountLimit = 1U << 28;

enum class Role : uint8_t { Scopes, Classes, Callees };

Role roleOfTargets(const zend_op& op) { return zend::endsCall(op) ? Role::Callees : Role::Classes; }

bool fits(Named::Kind kind, Role role) {
  if (kind == Named::Kind::NoScope) return role == Role::Scopes;
  return (kind == Named::Kind::Class) == (role != Role::Callees);
}

size_t loopLocalsOf(const zend_op_array& code) {
  return std::min<size_t>(code.last_var, LoopProfile::kLocalLimit);
}

std::optional<Named> nameOfTarget(const void* target, Role role) {
  if (target == &kNoScope) return Named{Named::Kind::NoScope, "-"};
  if (role != Role::Callees) return nameOfClass(static_cast<zend::Class>(target));
  const Callee callee = Callee::from(target);
  if (callee.function != nullptr) return nameOfFunction(*callee.function);
  if (callee.record->code == nullptr) return std::nullopt;
  return Named{Named::Kind::Code, keyOf(*callee.record->code)};
}

saved_profile::Targets toSaved(const FunctionRecord& owner, const Targets& all, Role role,
                               Viewer& viewer) {
  const Targets targets =
      role == Role::Callees ? viewer.visibleCallees(owner, all) : viewer.visibleClasses(owner, all);
  saved_profile::Targets saved{{}, targets.others};
  for (const Targets::Entry& entry : targets.known()) {
    if (std::optional<Named> target = nameOfTarget(entry.target, role)) {
      target->count = std::max(entry.count.get(), 1U);
      saved.known.push_back(std::move(*target));
    } else {
      saved.others += entry.count;
    }
  }
  return saved;
}

constexpr std::pair<Saw, uint8_t> kSavedFlags[] = {{Saw::UsedResult, Opline::kUsedResult},
                                                   {Saw::UnusedResult, Opline::kUnusedResult},
                                                   {Saw::Undeclared, Opline::kUndeclaredProperty},
                                                   {Saw::FixedArray, Opline::kFixedArray},
                                                   {Saw::NoAccessor, Opline::kNoAccessor}};

Opline toSaved(const OplineProfile& seen, saved_profile::Targets targets) {
  uint8_t flags = 0;
  for (const auto& [what, flag] : kSavedFlags) flags |= seen.saw(what) ? flag : 0;
  return {seen.count,    seen.op1.bits(), seen.op2.bits(), seen.data.bits(),  seen.element.bits(),
          seen.position, seen.misses,     flags,           std::move(targets)};
}

// Returns false if there were targets, and all of them are lost.
bool fill(Targets& targets, const saved_profile::Targets& saved, Role role,
          const TargetFinder& find) {
  targets.others = std::min(saved.others, kCountLimit);
  for (const Named& target : saved.known) {
    const Target found = fits(target.kind, role) ? find(target) : Target{};
    if (!found.isEmpty()) targets.add(found, std::min(target.count, kCountLimit));
  }
  return saved.isEmpty() || targets.others > 0 || !targets.known().empty();
}

void fill(OplineProfile& seen, const Opline& saved) {
  seen.count = std::min(saved.count, kCountLimit);
  seen.op1 = Seen{saved.op1};
  seen.op2 = Seen{saved.op2};
  seen.data = Seen{saved.data};
  seen.element = Seen{saved.element};
  seen.position = saved.position;
  seen.misses = saved.misses;
  for (const auto& [what, flag] : kSavedFlags) seen.note(what, (saved.flags & flag) != 0);
}

void fill(LoopProfile& loop, const saved_profile::Loop& saved, size_t locals) {
  loop.entries = std::min(saved.entries, kCountLimit);
  for (size_t local = 0; local < std::min(locals, saved.locals.size()); ++local) {
    loop.onEntry[local] = Seen{saved.locals[local].onEntry};
    loop.onBackEdge[local] = Seen{saved.locals[local].onBackEdge};
  }
}

}  // namespace

uint32_t savedKeyOf(const Site& site) { return site.kind == Site::Kind::Entry ? 0 : site.opline; }

saved_profile::Function toSaved(const FunctionRecord& record, Viewer& viewer) {
  const zend_op_array& code = *record.code;
  const FunctionProfile& profile = *record.profile;
  saved_profile::Function saved;
  saved.mostArguments = profile.mostArguments;
  saved.scopes = toSaved(record, profile.scopes, Role::Scopes, viewer);
  for (const Site& site : record.sites()) {
    if (site.code != nullptr && !site.isIdle)
      saved.sites[savedKeyOf(site)].hoistingFailed |= site.hoistingFailed;
  }
  for (const LoopProfile& loop : profile.loops) {
    if (profile.oplines[loop.header].count == 0) continue;
    saved_profile::Loop& into = saved.loops[loop.header] = {loop.entries, {}};
    for (size_t local = 0; local < loopLocalsOf(code); ++local)
      into.locals.push_back({loop.onEntry[local].bits(), loop.onBackEdge[local].bits()});
  }
  for (uint32_t index = 0; index < code.last; ++index) {
    const OplineProfile& seen = profile.oplines[index];
    if (seen.count == 0) continue;
    const Role role = roleOfTargets(code.opcodes[index]);
    saved.oplines[index] = toSaved(seen, toSaved(record, seen.targetsOrNone(), role, viewer));
  }
  return saved;
}

void fillFromSaved(const FunctionRecord& record, FunctionProfile& profile,
                   const saved_profile::Function& saved, const TargetFinder& find) {
  const zend_op_array& code = *record.code;
  profile.mostArguments = saved.mostArguments;
  fill(profile.scopes, saved.scopes, Role::Scopes, find);
  for (LoopProfile& loop : profile.loops) {
    if (const auto entry = saved.loops.find(loop.header); entry != saved.loops.end())
      fill(loop, entry->second, loopLocalsOf(code));
  }
  for (const auto& [index, opline] : saved.oplines) {
    if (index >= code.last) break;
    OplineProfile& seen = profile.oplines[index];
    fill(seen, opline);
    if (seen.targets == nullptr && hasTargets(code, code.opcodes[index]))
      seen.targets = record.cache->allocate<Targets>();
    // As if it had not been reached, so that the opline is profiled when it is.
    if (seen.targets != nullptr &&
        !fill(*seen.targets, opline.targets, roleOfTargets(code.opcodes[index]), find))
      seen.count = 0;
  }
}

}  // namespace tusk::profile
