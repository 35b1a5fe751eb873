#include "jit/saved_names.h"

#include <algorithm>

#include "profile/conversion.h"
#include "profile/naming.h"
#include "zend/builtins.h"

namespace tusk::jit {
using saved_profile::Target;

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
  cached_.emplace(count);
}

profile::Target SavedNames::find(const profile::FunctionRecord& owner, const Target& target) const {
  if (target.kind == Kind::NoScope) return profile::Target::noScope();
  const profile::Target found = profile::findByName(target.kind, target.name, owner);
  if (!found.isEmpty()) return found;
  if (owner.cache->isShared()) {
    const profile::Target cached = (*cached_)[numbersOf(target.kind).at(target.name)];
    return zend::isDisputed(cached.bits()) ? profile::Target::other() : cached;
  }
  const UncachedCode& uncachedCode = thisThread->uncachedCode;
  const auto code = uncachedCode.find(target.name);
  return target.kind == Kind::Code && code != uncachedCode.end() ? code->second : found;
}

void SavedNames::learnCode(std::string_view key, const profile::FunctionRecord& record) {
  const auto entry = numbersOf(Kind::Code).find(key);
  // Top-level code is never a callee.
  if (entry == numbersOf(Kind::Code).end() || record.code->function_name == nullptr) return;
  const profile::Target target = *record.admit(&record);
  if (record.cache->isShared()) {
    (*cached_)[entry->second] = target;
  } else {
    thisThread->uncachedCode[entry->first] = target;
  }
}

void SavedNames::learnFromRequest(const profile::FunctionRecord& owner) {
  for (const Kind kind : {Kind::Class, Kind::Function, Kind::Method}) {
    for (const auto& [name, number] : numbersOf(kind)) {
      if ((*cached_)[number].get().isEmpty())
        (*cached_)[number] = profile::findByName(kind, name, owner);
    }
  }
}

void SavedNames::forgetCached() { std::ranges::fill(cached_->items(), profile::Target{}); }

}  // namespace tusk::jit
