#pragma once

#include "jit/jit.h"
#include "profile/function_record.h"

namespace tusk::jit {

// All that compiling a region needs of the request. It holds for as long as the lease does.
struct PreparedRegion {
  profile::Site& site;
  translate::Options options;
  profile::Snapshot snapshot;
};

struct Compiled {
  const void* entry = nullptr;  // Null if the code cannot be had.
  double oplinesPerRun = 0;
};

// Code that retranslate-all makes is there to stay, and does not count its work.
enum class Purpose : uint8_t { WarmingUp, Packing };

PreparedRegion prepareRegion(profile::Site& site, Purpose purpose);
// The number of the site's next version.
uint8_t nextVersionOf(const profile::Site& site);

// These go through the whole pipeline and into the cache, whose lease the caller holds.
Compiled compileRegion(const PreparedRegion& region);
// `frame` is about to run the link's opline, or else has just been called.
const void* compileTracelet(const profile::Link& link, zend_execute_data& frame, bool hasPrologue);

}  // namespace tusk::jit
