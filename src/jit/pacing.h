#pragma once

#include <random>

#include "profile/function_record.h"

// What the thresholds mean when they are `auto`. Compiling an opline costs as much as it saves in
// some thousand runs, so a site must promise that many, and the account (account.h) must have the
// time for it.
namespace tusk::jit {

inline constexpr int32_t kServerThreshold = 10;
inline constexpr int32_t kCommandThreshold = 100;
inline constexpr int32_t kOptimizeThreshold = 100;
// The runs in which a translation repays its cost.
inline constexpr int32_t kBreakEvenRuns = 3000;

// Whether a threshold is `auto`, and no stress setting takes its place.
bool pacesProfiling();
bool pacesOptimizing();

void paceNewRequest();
void paceEndOfRequest();

// Begins the site's first countdown.
void startCountdown(profile::Site& site);
// Begins another. The longer a site has waited, the more seldom it asks.
void countOn(profile::Site& site);
// For when a countdown has run out. If they say no, they have begun another.
bool isWorthProfiling(profile::Site& site);
bool isWorthOptimizing(profile::Site& site);
bool isWorthAnotherVersion(profile::Site& site);
int32_t runsToProfile(const profile::Site& site);
// Sets aside what a function's first translation is likely to cost, so that not more functions are
// profiled than can be compiled.
int64_t depositFor(const profile::FunctionRecord& record);

// What the profile says of a site's region.
struct Extent {
  uint32_t reached = 0;
  double perRun = 0;  // Oplines, in one call or one iteration.
  double runsPerEntry = 1;
};
Extent extentOf(const profile::Site& site);

// The failed guards after which a site's new translation, of this size, is made again.
int32_t failuresBeforeRetry(const profile::Site& site, size_t codeBytes);

// For tusk.stress_profile: the same numbers for this step of this site's life in every run.
std::minstd_rand stressDice(const profile::Site& site);

}  // namespace tusk::jit
