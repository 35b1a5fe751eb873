#pragma once

// Opcache restarts when it sees no lock of another process, so in a thread-safe PHP it would wipe
// its memory under the requests of its own process's other threads, and under Tusk's code.
// Therefore each request that it serves also takes a kind of lock that it does see. A restart then
// waits for those requests, as it does for FPM's workers. Without threads, these do nothing.
namespace tusk::jit {

// When PHP starts, and when it stops while opcache's module may still be there.
void startHoldingOpcache();
void stopHoldingOpcache();

// Whether opcache could restart before this request ends, although it serves it.
bool mayLoseOpcache();
// At the end of every request.
void letGoOfOpcache();

}  // namespace tusk::jit
