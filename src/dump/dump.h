#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What Tusk\dump() writes and the tusk command reads. docs/command.md describes the JSON.
namespace tusk::dump {

// Raise it for any change that an older reader would misread.
inline constexpr int kFormatVersion = 1;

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
};

struct SourceLine {
  uint32_t number = 0;
  std::string text;
  uint64_t milliseconds = 0;
  std::vector<std::string> oplines;
};

struct Function {
  std::string name;
  std::string file;
  uint32_t line = 0;
  Time time;
  std::vector<Remark> remarks;
  std::vector<SourceLine> source;  // Only for the hottest functions and what they inline.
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
  Time time;
  std::vector<Cache> caches;
  std::vector<Phase> phases;
  std::vector<Function> functions;
  std::vector<Translation> translations;  // The oldest first.
};

// Bytes that are not UTF-8 become U+FFFD.
std::string toJson(const Dump& dump);
// Throws std::runtime_error, with the cause, unless the dump is whole and its indexes are in range.
Dump fromJson(std::string_view text);

// The functions' indexes, by most time, then by most failed guards, then by first compiled.
std::vector<uint32_t> rankFunctions(const Dump& dump);

}  // namespace tusk::dump
