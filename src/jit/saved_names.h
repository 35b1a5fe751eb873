#pragma once

#include <unordered_map>

#include "jit/state.h"
#include "saved_profile/model.h"

namespace tusk::jit {

// What the names in a saved profile mean in this server.
//
// A function often loads the classes that it uses, so they are missing whenever it is entered.
// Therefore names are also looked up as a request ends, and the answers are kept for all workers.
class SavedNames {
 public:
  // Before any worker is forked. The profile must outlive this. Throws std::system_error.
  explicit SavedNames(const saved_profile::Profile& profile);

  // As a profile::TargetFinder for this function's profile.
  profile::Target find(const profile::FunctionRecord& owner,
                       const saved_profile::Target& target) const;

  // Tells where the function with this key lies.
  void learnCode(std::string_view key, const profile::FunctionRecord& record);
  // While the request still has its classes, and opcache serves it. `owner` is any shared function.
  void learnFromRequest(const profile::FunctionRecord& owner);
  // For when opcache has restarted.
  void forgetCached();

 private:
  using Numbers = std::unordered_map<std::string_view, uint32_t>;
  using Kind = saved_profile::Target::Kind;

  const Numbers& numbersOf(Kind kind) const { return numbers_[static_cast<int>(kind)]; }

  Numbers numbers_[static_cast<int>(Kind::NoScope) + 1];
  std::optional<cache::SharedArray<cache::Published<profile::Target>>> cached_;  // By number.
};

}  // namespace tusk::jit
