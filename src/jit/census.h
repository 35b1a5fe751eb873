#pragma once

#include "cache/call_order.h"
#include "jit/jit.h"
#include "jit/site_life.h"

namespace tusk::jit {

// Counts, for a while, how often each optimised translation is entered, and from which other one.
// Profiles cannot tell, since they stop when their function is compiled. It lives in the shared
// cache.
class Census {
 public:
  // Diverts all entries to count(). False if there is no room.
  bool begin(Store& store, const Lease& lease);
  // Workers count without locks, since the figures need not be exact.
  void count(const profile::Site& site, const void* returnAddress);
  // Undoes the diversion, and marks the sites that were not entered as idle.
  void end(const Lease& lease);

  std::vector<cache::CallNode> callGraph() const;
  // The site of a node of that graph, or null if it has been compiled again since begin().
  profile::Site* unchangedSite(uint32_t node) const;

 private:
  struct Row {
    const void* code;
    profile::Site* site;
    cache::Racy<uint32_t> entries;
    // A vote, which finds the caller that has a majority, if one has.
    cache::Racy<uint32_t> caller;
    cache::Racy<int32_t> lead;
  };

  // In the order of their code.
  std::span<Row> rows() const { return rows_ != nullptr ? *rows_.get() : std::span<Row>{}; }

  // A worker may still be counting in the rows of an earlier census.
  cache::Published<const std::span<Row>*> rows_;
};

}  // namespace tusk::jit
