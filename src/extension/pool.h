#pragma once

#include "jit/standing.h"

// An FPM pool, a virtual host or a FastCGI parameter can change settings, remove built-ins and load
// extensions after Tusk has started.
namespace tusk::extension {

// When Tusk starts.
void watchPool();
// Once the request's settings are made, and before each of its scripts.
void beginRequestInPool();
// Whether opcache goes on to write what it stores in this request.
bool usesFileCache();

}  // namespace tusk::extension
