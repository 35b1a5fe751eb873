#pragma once

#include "cli/advice/advice.h"

namespace tusk::cli {

// A line, one reason for which it takes time, and what to try.
struct Finding {
  uint32_t function;  // An index into Dump::functions.
  uint32_t line;
  uint64_t milliseconds;
  advice::Advice advice;
  // The way by which most of the time comes to it, the nearest caller first.
  std::vector<const dump::Frame*> callers;
};

// The most costly first, without those that cost next to nothing.
std::vector<Finding> findingsOf(const dump::Dump& dump);

// The finding's line, without its indentation. Empty if the dump lacks it.
std::string_view sourceOf(const dump::Dump& dump, const Finding& finding);
// "render (page.php:12), from array_map(), from {main} (index.php:3)", say.
std::string describeCallers(const dump::Dump& dump, const Finding& finding);

}  // namespace tusk::cli
