#pragma once

#include "cli/text.h"
#include "dump/dump.h"

// How `tusk explain` and `tusk report` both speak of a dump.
namespace tusk::cli {

// A call site's outcome in the translations that are in use.
struct CallNote {
  dump::Inlining inlining;
  std::string text;
};

// What the dump holds about one function.
struct FunctionView {
  uint32_t index;  // Into Dump::functions.
  const dump::Function& function;
  std::vector<const dump::Translation*> translations = {};
  std::vector<CallNote> calls = {};  // Those that are not inlined come first.
  std::vector<std::string> inlinedInto = {};
};

struct TimeShare {
  const char* key;    // One word.
  const char* words;  // "in compiled code", say.
  uint64_t milliseconds;
};

// The hottest first.
std::vector<FunctionView> viewsOf(const dump::Dump& dump);
// They add up to the whole.
std::vector<TimeShare> sharesOf(const dump::Time& time);

// Without its folder.
std::string fileNameOf(const dump::Function& function);
// Top-level code and closures are told apart by their file.
std::string labelOf(const dump::Function& function);
std::string labelOf(const dump::Dump& dump, const dump::Frame& frame);
// "loop at line 12, version 2", say.
std::string titleOf(const dump::Translation& translation);
// "310 bytes, 4 guards, 12 failures", say.
std::string sizeOf(const dump::Translation& translation);
// Says why a function has no code of its own, or a part of it none. Else empty.
std::string whyUncompiled(const dump::Dump& dump, const FunctionView& view);
std::string textOf(const dump::Remark& remark);
std::string percent(uint64_t part, uint64_t whole);

}  // namespace tusk::cli
