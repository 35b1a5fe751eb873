#pragma once

#include "runtime/lazy_sync.h"
#include "zend/engine.h"

namespace tusk::runtime {

// Lets a collection that starts in finishRelease() make the VM's state visible first.
void hookCycleCollector();

// Frees a value whose count has reached zero, or offers one that lives on to the cycle collector.
// `sync` is made visible only if PHP code may run.
void finishRelease(zend_refcounted* counted, LazySync& sync);

void freeString(void* string);

}  // namespace tusk::runtime
