#pragma once

#include <array>
#include <set>

#include "ir/unit.h"
#include "profile/snapshot.h"
#include "runtime/keys.h"

// Oplines to IR. The translator reads its Job, and no live profile or table of the engine's.
// It changes nothing that another process can see, so an attempt may be thrown away. (A tracelet
// also reads the frame that it is made for, and takes room for its links.)
//
//   state/     What is known at a point of the translation, and how to read, write and guard
//   families/  A file for each family of opcodes
//   driver/    Which oplines are taken in, in what order, and what happens to those without a
//   translation
namespace tusk::translate {

// Executed oplines, which code that is compiled for statistics counts by opcode.
struct OplineCounts {
  using ByOpcode = std::array<cache::Racy<uint64_t>, 256>;

  ByOpcode native;
  ByOpcode interpreted;  // By interpret-one.
  ByOpcode interpreter;  // By the interpreter, in functions that are being profiled.
};

struct Options {
  bool inlining = true;
  bool peeling = true;
  bool knowsLiterals = true;
  bool lazyStores = true;
  bool intrinsics = true;
  bool directCallbacks = true;
  bool placesArguments = true;
  bool servesSamplers = false;  // Looks for an interrupt wherever the interpreter does.
  bool showsLoops = false;      // To a reader outside the process, by writing the frames first.
  bool hoisting = false;        // Of guards, out of loops.
  double inliningScale = 1;     // Multiplies the limits on size.
  bool stressesExits = false;
  bool stressesSlowPaths = false;
  bool verify = false;
  bool countsWork = false;  // In RunState::work.
  bool mayOutgrow = false;  // See ExitReason::Outgrown.
  OplineCounts* counts = nullptr;
};

// A translation that is to be made.
struct Job {
  Job(const profile::Snapshot& snapshot, const Options& options)
      : snapshot{snapshot},
        record{snapshot.root().record},
        code{snapshot.root().code},
        options{options} {}

  const profile::Snapshot& snapshot;
  const profile::FunctionRecord& record;
  const zend_op_array& code;
  Options options;
  uint32_t start = 0;
  // The code is a native entry: the frame holds only its header and parameters.
  bool prologue = false;

  // For a region. Its exits name the site, of which nothing is read.
  const profile::Site* site = nullptr;
  bool isLoop = false;
  uint8_t version = 1;

  // For a tracelet: its source key, and the frame whose types it is made for.
  const profile::Link* link = nullptr;
  zend_execute_data* liveFrame = nullptr;

  // Oplines whose translation has failed before. They are interpreted, or not inlined.
  std::set<const zend_op*> troublesome;
};

struct KeyDrafts {
  runtime::KeyNumbers::Draft words;
  runtime::KeyNumbers::Draft questions;
};

// What an Instr::origin stands for.
struct SourcePosition {
  const zend_op_array* code;
  uint32_t opline;
  uint32_t depth = 0;  // Of its frame in the stack.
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
  // What one entry is expected to spare the interpreter.
  double oplinesPerRun = 0;
  const zend_op* current = nullptr;  // The opline being translated, if translation throws.
};

// For a region of the function, with all that it might inline.
profile::Snapshot snapshotFor(const profile::FunctionRecord& record, const Options& options);

// Fills `unit`. Throws std::runtime_error if an opline cannot be translated.
void translate(const Job& job, KeyDrafts& keys, ir::Unit& unit, Report& report);

}  // namespace tusk::translate
