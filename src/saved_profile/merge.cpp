#include "saved_profile/merge.h"

#include <fmt/core.h>

#include <algorithm>

namespace tusk::saved_profile {
namespace {

void add(uint32_t& count, uint32_t more) { count += std::min(more, UINT32_MAX - count); }

void merge(Targets& into, const Targets& other) {
  add(into.others, other.others);
  for (const Target& target : other.known) {
    const auto same = std::ranges::find_if(into.known, [&](const Target& known) {
      return known.kind == target.kind && known.name == target.name;
    });
    same != into.known.end() ? add(same->count, target.count) : into.known.push_back(target);
  }
  while (into.known.size() > Targets::kLimit) {
    const auto rarest = std::ranges::min_element(into.known, {}, &Target::count);
    add(into.others, rarest->count);
    into.known.erase(rarest);
  }
}

void merge(Opline& into, const Opline& other) {
  add(into.count, other.count);
  into.op1 |= other.op1;
  into.op2 |= other.op2;
  into.data |= other.data;
  into.element |= other.element;
  if (other.position != 0 && other.position != into.position)
    into.position = into.position == 0 ? other.position : Opline::kVariedPosition;
  into.misses = std::max(into.misses, other.misses);
  into.flags |= other.flags;
  merge(into.targets, other.targets);
}

void merge(Loop& into, const Loop& other) {
  add(into.entries, other.entries);
  into.locals.resize(std::max(into.locals.size(), other.locals.size()));
  for (size_t local = 0; local < other.locals.size(); ++local) {
    into.locals[local].onEntry |= other.locals[local].onEntry;
    into.locals[local].onBackEdge |= other.locals[local].onBackEdge;
  }
}

}  // namespace

void merge(Function& into, const Function& other) {
  into.mostArguments = std::max(into.mostArguments, other.mostArguments);
  merge(into.scopes, other.scopes);
  for (const auto& [index, site] : other.sites)
    into.sites[index].hoistingFailed |= site.hoistingFailed;
  for (const auto& [index, loop] : other.loops) merge(into.loops[index], loop);
  for (const auto& [index, opline] : other.oplines) merge(into.oplines[index], opline);
}

void requirePhpVersion(const Profile& profile, std::string_view version) {
  if (profile.phpVersion != version)
    throw Error{fmt::format("it was saved by PHP {}, not by PHP {}", profile.phpVersion, version)};
}

void merge(Profile& into, const Profile& other) {
  requirePhpVersion(other, into.phpVersion);
  for (const auto& [key, function] : other.functions) merge(into.functions[key], function);
}

}  // namespace tusk::saved_profile
