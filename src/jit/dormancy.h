#pragma once

#include "jit/site_life.h"
#include "jit/state.h"

// Which of a server's shared functions are profiled, and in what order. Those that run very often
// repay their cost within some dozens of requests, and go first. The others wait until the account
// has the time, the most frequent first. Counting a function's calls would cost an application a
// twentieth of its time, so those that wait lie dormant, with their rate in place of their runs.
namespace tusk::jit {

// As the shared cache starts afresh.
void resetDormancy(Store& store);
// For a cold site whose countdown has run out. If it says no, the site counts on or lies dormant.
bool isWorthProfilingInServer(profile::Site& site);
// At the end of a request.
void wakeDormantSites();

}  // namespace tusk::jit
