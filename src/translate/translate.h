#pragma once

#include <set>
#include <string>
#include <vector>

#include "ir/unit.h"
#include "profile/function_record.h"
#include "runtime/request_table.h"

namespace tusk::translate {

// Executed oplines, which code that is compiled for statistics counts by opcode.
struct OplineCounts {
  uint64_t native[256];
  uint64_t interpreted[256];  // By interpret-one.
  uint64_t interpreter[256];  // By the interpreter, in functions that are being profiled.
};

struct Options {
  bool inlining = true;
  bool peeling = true;
  bool unbuiltLists = true;
  bool lazyStores = true;
  // Decides, at run time, whether a guard fails all the same.
  uintptr_t (*stress)() = nullptr;
  OplineCounts* counts = nullptr;
  bool verify = false;
};

struct Request {
  const zend_op_array& code;
  profile::FunctionRecord& record;
  runtime::CacheKeys& keys;
  uint32_t start = 0;
  // The code is a native entry: the frame holds only its header and parameters.
  bool prologue = false;
  profile::Site* site = nullptr;  // For a region.
  // For a tracelet: its source key, and the frame whose types it is made for.
  profile::Link* link = nullptr;
  zend_execute_data* liveFrame = nullptr;
  Options options;
  // Oplines whose translation has failed before. They are interpreted, or not inlined.
  std::set<const zend_op*> troublesome;
};

// What an Instr::origin stands for.
struct SourcePosition {
  const zend_op_array* code;
  uint32_t opline;
};

// A call that was inlined, or was considered.
struct InlineDecision {
  SourcePosition call;
  const zend_op_array* callee;
  const char* refusal;  // Null if it was inlined.
};

struct Report {
  std::vector<SourcePosition> positions;
  std::vector<InlineDecision> inlining;
  const zend_op* current = nullptr;  // The opline being translated, if translation throws.
};

// Fills `unit`. Throws std::runtime_error if an opline cannot be translated.
void translate(const Request& request, ir::Unit& unit, Report& report);

}  // namespace tusk::translate
