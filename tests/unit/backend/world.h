#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/codegen.h"
#include "native.h"

// The memory and the runtime that test programs see, whether they are evaluated or compiled.
namespace tusk::backend::testing {

inline constexpr size_t kRegionBytes = 2048;
inline constexpr size_t kCountedBytes = 32;
inline constexpr size_t kCountedValues = 8;
inline constexpr size_t kResolveCells = 4;

// Laid out as the engine's counted values are.
struct Counted {
  uint32_t count;
  uint32_t typeInfo;
  const Counted* content;
  uint64_t contentTag;
  uint64_t padding;
};

struct Region {
  std::array<uint64_t, kRegionBytes / 8> words;
  std::array<Counted, kCountedValues> counted;
  std::array<uint64_t, kResolveCells> cells;  // For Resolve.
  // Constant.
  const void* self;
  const void* phpFunction;
};

struct World {
  // Each region is reached by another form of address.
  enum RegionName { Frame, Near, Low, Far, kRegionCount };

  std::array<Region*, kRegionCount> regions;
  std::span<uint8_t> codeSpace;  // Executable, and near the Near region.
  std::vector<uint64_t> log;     // All that the runtime was shown.

  // Programs are then compiled with kThreadModel, and the Far region is the thread's.
  bool hasThreads = false;
  // The areas of code are then as far apart as in the largest cache.
  bool isSpread = false;

  Region& thread() const { return *regions[Far]; }
  uint64_t* resolveCell(uint64_t immediate) const {
    return reinterpret_cast<uint64_t*>(immediate +
                                       (hasThreads ? reinterpret_cast<uint64_t>(&thread()) : 0));
  }
  Region& frame() const { return *regions[Frame]; }
  void reset(uint64_t seed);
};

World& world();

inline constexpr ThreadModel kThreadModel{offsetof(Region, self)};

// What a stopped program shows the runtime.
struct Stop {
  enum Kind : uint64_t { Exit = 0xe000, SlowCall, Resolve, Release };

  Kind kind;
  uint64_t token;
  std::vector<SyncPoint::Store> stores = {};
  std::vector<SyncPoint::Retain> retains = {};
  std::vector<uint64_t> operands = {};  // The immediate and the arguments, or the counted value.
};

struct Answer {
  uint64_t outcome;  // Not 0 to leave compiled code.
  uint64_t result;
};

// A slow path with this token leaves compiled code.
inline constexpr uint64_t kLeavingToken = 0xdead;
inline constexpr uint64_t kLeftMark = 0x1ef7;
// A SlowCall's immediate holds its argument count in these bits. A Resolve has one argument.
inline constexpr int64_t kArgumentCountMask = 7;

Answer handleStop(const Stop& stop);
void freeString(void* string);
WordPair leave(void* frame, uint64_t outcome);

// Functions for Call. They overwrite every register that they may.
WordPair takeSixWords(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
uint64_t takeOneWord(uint64_t);
double takeMixed(double, uint64_t, double, double, double, double, double, double, double);

extern "C" WordPair runPhpFunction(void* frame);

}  // namespace tusk::backend::testing
