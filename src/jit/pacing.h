#pragma once

#include "profile/function_record.h"

// Compiling an opline costs as much as interpreting it some thousand times. So under the default
// thresholds a site must not only run often enough, but also at a rate that will pay for that.
namespace tusk::jit {

void startPacing();
void countRequest();

// Call when the site's first countdown begins.
void startWindow(profile::Site& site);
// Whether the countdown has run out quickly enough.
bool isWorthCompiling(const profile::Site& site);

}  // namespace tusk::jit
