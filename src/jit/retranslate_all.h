#pragma once

#include "jit/jit.h"

// Once a server is warm, the code that it still uses is compiled once more, from profiles that are
// complete by then, and is packed in the order of its calls. Each request does a part as it ends.
// It happens again after a deployment.
namespace tusk::jit {

// Before any worker is forked.
void prepareRetranslation();
// At the end of a request that has joined the cache, while it still has its classes and functions.
void advanceRetranslation();
// Begins to wait for a warm server again, when the shared cache is emptied.
void forgetRetranslation();
// One more site has its new place.
void countRetranslation();

// For the stubs that divert entries during the census.
void countForCensus(const profile::Site& site, const void* returnAddress);

struct RetranslationStatus {
  const char* phase;
  size_t translations;
  size_t hugePageBytes;  // In this process.
};
RetranslationStatus retranslationStatus();

}  // namespace tusk::jit
