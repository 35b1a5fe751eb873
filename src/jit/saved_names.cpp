#include "jit/saved_names.h"

#include <algorithm>

#include "profile/conversion.h"
#include "profile/naming.h"

namespace tusk::jit {
namespace {

using saved_profile::Target;

// Follows the recorder's choice of what to point to.
const void* lookUp(Target::Kind kind, std::string_view name, bool forSharedCode) {
  const void* found = profile::findByName(kind, name);
  if (found == nullptr || !forSharedCode) return found;
  if (kind == Target::Kind::Class)
    return zend::isPermanent(static_cast<zend::Class>(found)) ? found : &profile::kOtherTarget;
  const auto& function = *static_cast<const zend_function*>(found);
  if (zend::isPermanent(function)) return found;
  const profile::FunctionRecord* record = profile::recordOf(function);
  return record != nullptr && record->cache->isShared()
             ? profile::Callee{nullptr, record}.toTarget()
             : &profile::kOtherTarget;
}

}  // namespace

SavedNames::SavedNames(const saved_profile::Profile& profile) {
  uint32_t count = 0;
  const auto number = [&](const saved_profile::Targets& targets) {
    for (const Target& target : targets.known) {
      if (numbers_[static_cast<int>(target.kind)].try_emplace(target.name, count).second) ++count;
    }
  };
  for (const auto& [key, function] : profile.functions) {
    number(function.scopes);
    for (const auto& [index, opline] : function.oplines) number(opline.targets);
  }
  const size_t bytes = (count + 1) * sizeof(void*);
  cache::AddressSpace space{nullptr, bytes};
  void* memory = space.map(bytes, cache::AddressSpace::Sharing::WithForks, false).data();
  cached_ = {static_cast<const void**>(memory), count};
}

const void* SavedNames::find(const profile::FunctionRecord& owner, const Target& target) const {
  if (target.kind == Kind::NoScope) return &profile::kNoScope;
  const bool isShared = owner.cache->isShared();
  if (const void* found = lookUp(target.kind, target.name, isShared)) return found;
  if (isShared) return cached_[numbersOf(target.kind).at(target.name)];
  const auto code = uncachedCode_.find(target.name);
  return target.kind == Kind::Code && code != uncachedCode_.end() ? code->second : nullptr;
}

void SavedNames::learnCode(std::string_view key, const profile::FunctionRecord& record) {
  const auto entry = numbersOf(Kind::Code).find(key);
  // Top-level code is never a callee.
  if (entry == numbersOf(Kind::Code).end() || record.code->function_name == nullptr) return;
  (record.cache->isShared() ? cached_[entry->second] : uncachedCode_[entry->first]) =
      profile::Callee{nullptr, &record}.toTarget();
}

void SavedNames::learnFromRequest() {
  for (const Kind kind : {Kind::Class, Kind::Function, Kind::Method}) {
    for (const auto& [name, number] : numbersOf(kind)) {
      if (cached_[number] != nullptr) continue;
      if (const void* found = lookUp(kind, name, true)) cached_[number] = found;
    }
  }
}

void SavedNames::forgetCached() { std::ranges::fill(cached_, nullptr); }

}  // namespace tusk::jit
