#pragma once

#include "cli/php.h"
#include "cli/text.h"
#include "dump/dump.h"

// What `tusk explain` and `tusk report` share.
namespace tusk::cli {

// A script to run, or a dump that a server has written.
struct Subject {
  // Adds all but the script's arguments, so that a command can add operands of its own.
  void addOptionsTo(Command& command);
  dump::Dump inspect() const;

  Program program;
  bool isDump = false;
};

// A call site's outcome in the translations that are in use.
struct CallNote {
  dump::Inlining inlining;
  std::string text;
};

// What the dump holds about one function.
struct FunctionView {
  const dump::Function& function;
  std::vector<const dump::Translation*> translations = {};
  std::vector<CallNote> calls = {};  // Those that are not inlined come first.
  std::vector<std::string> inlinedInto = {};
};

// The hottest first.
std::vector<FunctionView> viewsOf(const dump::Dump& dump);

// "loop at line 12, version 2", say.
std::string titleOf(const dump::Translation& translation);
// "310 bytes, 4 guards, 12 failures", say.
std::string sizeOf(const dump::Translation& translation);
// Says why a function has no code of its own; empty if it has some.
std::string whyUncompiled(const FunctionView& view);
std::string textOf(const dump::Remark& remark);
std::string percent(uint64_t part, uint64_t whole);

}  // namespace tusk::cli
