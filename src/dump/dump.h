#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "dump/activity.h"

// What Tusk\dump() writes and the tusk command reads. docs/command.md describes the JSON.
namespace tusk::dump {

// Raise it for any change that an older reader would misread. A member that is added must be
// optional in json.cpp, since older dumps lack it.
inline constexpr int kFormatVersion = 1;
// In place of an index.
inline constexpr int32_t kNone = -1;

struct Position {
  uint32_t function = 0;  // An index into Dump::functions.
  uint32_t opline = 0;
  uint32_t line = 0;
};

// An instruction of the IR or of the machine.
struct Instruction {
  Position origin;
  std::string text;
};

struct Block {
  uint32_t id = 0;
  double weight = 0;
  bool cold = false;
  std::vector<uint32_t> successors;  // Their ids.
  std::vector<Instruction> code;
};

struct Inlining {
  Position call;
  uint32_t callee = 0;
  std::string refusal;  // Empty if it was inlined.
};

struct Phase {
  std::string name;
  double seconds = 0;
};

struct Translation {
  std::string kind;   // "live" or "optimized".
  std::string entry;  // "function", "loop", "resume" or "tracelet".
  Position start;
  uint32_t version = 0;
  bool replaced = false;
  uint32_t hotBytes = 0;
  uint32_t coldBytes = 0;
  uint32_t guards = 0;
  uint64_t failedGuards = 0;
  std::vector<Phase> phases;
  std::vector<Inlining> inlining;
  // These two are only there for the hottest functions, and the first only with tusk.inspect.
  std::vector<Block> blocks;
  std::vector<Instruction> machineCode;
  uint64_t hotAddress = 0;  // Where that code starts. If 0, at its first instruction.
  bool abridged = false;    // The two have only the lines with most time, and no jumps.
};

// Something about a line that costs speed, in a PHP programmer's words.
struct Remark {
  std::string kind;  // "type", "classes" or "guard".
  uint32_t line = 0;
  uint64_t count = 0;  // How often a guard has failed.
  std::string text;
};

// Sampled processor time, in milliseconds.
struct Time {
  uint64_t total() const { return compiled + engine + builtins + compiling; }

  uint64_t compiled = 0;
  uint64_t engine = 0;  // The interpreter, and the routines that both it and compiled code call.
  uint64_t builtins = 0;
  uint64_t compiling = 0;  // By Tusk.
  // These two are parts of `engine`.
  uint64_t memory = 0;
  uint64_t collector = 0;
};

struct SourceLine {
  uint32_t number = 0;
  std::string text;
  uint64_t milliseconds = 0;
  std::vector<std::string> oplines;
};

struct Function {
  std::string name;
  std::string file = {};
  uint32_t line = 0;
  uint32_t oplines = 0;
  Obstacle obstacle = Obstacle::None;
  Time time = {};
  std::vector<Remark> remarks = {};
  std::vector<SourceLine> source = {};  // Only for the hottest functions and what they inline.
};

// A call that was under way at a sample. Stacks share the frames of their common callers.
struct Frame {
  int32_t caller = kNone;    // An index into Dump::frames, lower than this one's.
  int32_t function = kNone;  // An index into Dump::functions, unless it is no PHP code.
  uint32_t line = 0;
  bool inlined = false;
  std::string name = {};  // Of a built-in, or in braces what stands for callers that are left out.
};

// All the samples that have found the same.
struct Sample {
  int32_t frame = kNone;  // The innermost. There is none while PHP starts or ends a request.
  Activity activity = Activity::Engine;
  std::string opcode;  // That of the innermost PHP code, as in "CONCAT".
  uint64_t milliseconds = 0;
};

struct Area {
  std::string name;
  uint64_t used = 0;
  uint64_t size = 0;
};

struct Cache {
  std::string name;  // "shared" or "private".
  bool full = false;
  std::vector<Area> areas;
};

struct Dump {
  std::string tuskVersion;
  std::string phpVersion;
  bool inspected = false;  // Whether tusk.inspect was on.
  int exitStatus = 0;      // The script's, if it has ended.
  Time time;
  std::vector<Cache> caches;
  std::vector<Phase> phases;
  std::vector<Function> functions;
  std::vector<Translation> translations;  // The oldest first.
  std::vector<Frame> frames;
  std::vector<Sample> samples;
};

// Equal for the same function in two dumps.
using FunctionKey = std::tuple<std::string, std::string, uint32_t, uint32_t>;
inline FunctionKey keyOf(const Function& function) {
  return {function.name, function.file, function.line, function.oplines};
}

// Visits each of a translation's indexes into Dump::functions.
void forEachFunctionIndex(auto& translation, auto visit) {
  visit(translation.start.function);
  for (auto& inlining : translation.inlining) {
    visit(inlining.call.function);
    visit(inlining.callee);
  }
  for (auto& instruction : translation.machineCode) visit(instruction.origin.function);
  for (auto& block : translation.blocks) {
    for (auto& instruction : block.code) visit(instruction.origin.function);
  }
}

// The frame if it is PHP code, or else the nearest of its callers that is. Null if none is.
const Frame* phpFrameAt(const Dump& dump, int32_t frame);
// Sets the time of the whole, of each function and of each line. A built-in's is its caller's.
void addUpSamples(Dump& dump);

// Bytes that are not UTF-8 become U+FFFD.
std::string toJson(const Dump& dump);
// Throws std::runtime_error, with the cause, unless the dump is whole and its indexes are in range.
Dump fromJson(std::string_view text);

// The functions' indexes, by most time, then by most failed guards, then by first compiled.
std::vector<uint32_t> rankFunctions(const Dump& dump);

}  // namespace tusk::dump
