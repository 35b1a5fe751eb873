#pragma once

#include "jit/jit.h"
#include "profile/function_record.h"

namespace tusk::jit {

// These go through the whole pipeline and into the cache, whose lease the caller holds. They return
// the code's entry, or null if it cannot be had.
const void* compileRegion(profile::Site& site);
// `frame` is about to run the link's opline, or else has just been called.
const void* compileTracelet(const profile::Link& link, zend_execute_data& frame, bool hasPrologue);

}  // namespace tusk::jit
