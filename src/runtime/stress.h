#pragma once

#include <cstdint>

// What tusk.stress_exits and tusk.stress_slow_paths do at run time.
namespace tusk::runtime {

// For the running thread.
void seedStress(uint64_t exitSeed, uint64_t slowPathSeed);
bool stressesSlowPaths();

// Whether a guard holds, and whether a fast path is taken. Each is 0 now and then.
uintptr_t passesUnderStress();
uintptr_t staysFastUnderStress();

// Does the worst that PHP code could do without a script noticing, to a VM whose state is visible:
// overwrites dead temporaries and the stack above its top, and reads all of the current frame's
// locals.
void actLikePhpCode();

}  // namespace tusk::runtime
