#pragma once

#include <random>

#include "profile/function_record.h"

// What the thresholds mean when they are `auto`. Compiling an opline costs as much as interpreting
// it some thousand times, so a site must not only run often enough, but at a rate that pays for
// that.
namespace tusk::jit {

inline constexpr int32_t kServerThreshold = 10;
inline constexpr int32_t kCommandThreshold = 100;
inline constexpr int32_t kOptimizeThreshold = 100;

void countRequest();

// Begins the site's first countdown, or begins it again.
void startCountdown(profile::Site& site);
// These two are for when that countdown has run out.
bool isWorthCompiling(profile::Site& site);
int32_t runsToProfile(const profile::Site& site);

// The failed guards after which a site's new translation, of this size, is made again.
int32_t failuresBeforeRetry(const profile::Site& site, size_t codeBytes);

// For tusk.stress_profile: the same numbers for this step of this site's life in every run.
std::minstd_rand stressDice(const profile::Site& site);

}  // namespace tusk::jit
