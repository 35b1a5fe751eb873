#include <fmt/core.h>

#include <iterator>

#include "saved_profile/text.h"

namespace tusk::saved_profile {
namespace {

using Output = std::back_insert_iterator<std::string>;

// Ends the line.
void printTargets(Output out, const Targets& targets) {
  if (!targets.isEmpty()) fmt::format_to(out, " {}", targets.others);
  for (const Target& target : targets.known) {
    fmt::format_to(out, " {} {} {}", kTargetKinds[static_cast<int>(target.kind)], target.name,
                   target.count);
  }
  *out = '\n';
}

void printFunction(Output out, std::string_view key, const Function& function) {
  fmt::format_to(out, "function {} {}", key, function.mostArguments);
  printTargets(out, function.scopes);
  for (const auto& [index, site] : function.sites)
    fmt::format_to(out, "site {} {:d}\n", index, site.hoistingFailed);
  for (const auto& [index, loop] : function.loops) {
    fmt::format_to(out, "loop {} {}", index, loop.entries);
    for (const Loop::Local& local : loop.locals)
      fmt::format_to(out, " {:x} {:x}", local.onEntry, local.onBackEdge);
    *out = '\n';
  }
  for (const auto& [index, op] : function.oplines) {
    fmt::format_to(out, "op {} {} {:x} {:x} {:x} {:x} {} {} {}", index, op.count, op.op1, op.op2,
                   op.data, op.element, op.position, op.misses, op.flags);
    printTargets(out, op.targets);
  }
}

}  // namespace

std::string print(const Profile& profile) {
  std::string text = fmt::format("{} {} php {}\n", kMagic, kFormatVersion, profile.phpVersion);
  for (const auto& [key, function] : profile.functions)
    printFunction(std::back_inserter(text), key, function);
  text += "end\n";
  return text;
}

}  // namespace tusk::saved_profile
