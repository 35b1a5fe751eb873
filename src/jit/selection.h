#pragma once

#include "jit/jit.h"
#include "jit/site_life.h"

// Which functions may be compiled: tusk.exclude, tusk.only, and the exclusions added since.
namespace tusk::jit {

// For each thread. Leaves out the items that cannot be read.
void startSelection();

// For a function that is about to get a record. It counts the matches.
bool isSelected(const zend_op_array& code, const zend_op_array* enclosing, Store& store);
// Before a function is first profiled or compiled, since a link or the list may have changed.
bool excludeIfMatched(profile::FunctionRecord& record, const Lease& lease);

// The item must be readable. False if there is no room for it.
bool addExclusion(std::string_view item);
bool hasUnappliedExclusions();
// Excludes the functions that already have a record.
void applyExclusions(Store& store, const Lease& lease);

struct MatchCount {
  std::string item;
  bool isOnly;
  size_t functions;
};
// Counts only what the script may see, and leaves out the items that would tell it of other code.
std::vector<MatchCount> countMatches();
void forgetPrivateMatches();

}  // namespace tusk::jit
