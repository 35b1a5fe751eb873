#include "world.h"

#include <sys/mman.h>

#include <bit>
#include <cstdlib>
#include <random>
#include <stdexcept>

#include "ir/hash_index.h"

namespace tusk::backend::testing {
namespace {

constexpr size_t kCodeBytes = size_t{512} << 20;
constexpr uintptr_t kLowAddress = 0x30000000;

void* map(uintptr_t hint, size_t size, int protection, int flags) {
  void* start = mmap(reinterpret_cast<void*>(hint), size, protection,
                     MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (start == MAP_FAILED) throw std::runtime_error{"mmap failed"};
  return start;
}

// Also insists on the stack alignment that C requires.
[[gnu::noinline]] void overwriteRegisters() {
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) % 16 != 0) std::abort();
  overwriteCallerSavedRegisters();
}

// Logs the words, and returns a value that depends on them.
uint64_t record(std::initializer_list<uint64_t> words) {
  uint64_t hash = world().log.size();
  for (uint64_t word : words) {
    world().log.push_back(word);
    hash = ir::mixHash(hash, word);
  }
  overwriteRegisters();
  return hash;
}

uint64_t asWord(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

void revive(void* value) {
  auto& counted = *static_cast<Counted*>(value);
  record({asWord(value), counted.count});
  if (counted.count == 0) counted.count = 2;
}

World makeWorld() {
  static Region far;
  static Region frame;
  auto* code = static_cast<uint8_t*>(
      map(0, kCodeBytes + sizeof(Region), PROT_READ | PROT_WRITE | PROT_EXEC, MAP_NORESERVE));
  auto* low = static_cast<Region*>(
      map(kLowAddress, sizeof(Region), PROT_READ | PROT_WRITE, MAP_FIXED_NOREPLACE));
  return {
      {&frame, reinterpret_cast<Region*>(code + kCodeBytes), low, &far}, {code, kCodeBytes}, {}};
}

}  // namespace

World& world() {
  static World instance = makeWorld();
  return instance;
}

void World::reset(uint64_t seed) {
  constexpr uint32_t kTypeInfos[] = {0x07, 0x08, 0x16, 0x1a, 0x1a, 0x408, 0x17};
  std::minstd_rand random{static_cast<uint32_t>(seed + 1)};
  log.clear();
  for (Region* region : regions) {
    for (uint64_t& word : region->words) {
      const uint64_t bits = ir::mixHash(random(), seed);
      const uint64_t choices[] = {bits, bits % 8, bits % 1024, -(bits % 200),
                                  std::bit_cast<uint64_t>(static_cast<double>(bits % 64) / 4 - 3)};
      word = choices[random() % std::size(choices)];
    }
    for (Counted& counted : region->counted) {
      counted = {static_cast<uint32_t>(1 + random() % 3),
                 kTypeInfos[random() % std::size(kTypeInfos)],
                 &region->counted[random() % kCountedValues], random() % 4 << 8, 0};
    }
    for (uint64_t& cell : region->cells) cell = random() % 2 * 1234;
    region->self = region;
    region->phpFunction = reinterpret_cast<const void*>(&phpFunction);
  }
}

Answer handleStop(const Stop& stop) {
  uint64_t result = record({stop.kind, stop.token});
  for (const auto& store : stop.stores) {
    record({asWord(store.address), store.value, static_cast<uint64_t>(store.bytes)});
  }
  for (const auto& retain : stop.retains) record({asWord(retain.payload), retain.tag});
  for (uint64_t operand : stop.operands) result ^= record({operand});
  if (stop.kind == Stop::Release) revive(reinterpret_cast<void*>(stop.operands[0]));
  if (stop.kind == Stop::Resolve) *world().resolveCell(stop.operands[0]) = result |= 1;
  return {stop.kind == Stop::Exit || stop.token == kLeavingToken ? stop.kind + stop.token : 0,
          result};
}

void freeString(void* string) { revive(string); }

WordPair leave(void* frame, uint64_t outcome) {
  record({asWord(frame)});
  return {outcome, kLeftMark};
}

WordPair takeSixWords(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f) {
  const uint64_t hash = record({a, b, c, d, e, f});
  return {hash % 1000, hash};
}

uint64_t takeOneWord(uint64_t word) { return record({word}) % 100; }

double takeMixed(double a, uint64_t word, double b, double c, double d, double e, double f,
                 double g, double h) {
  uint64_t hash = record({word});
  for (double value : {a, b, c, d, e, f, g, h}) hash ^= record({std::bit_cast<uint64_t>(value)});
  return static_cast<double>(hash % 100) / 8;
}

WordPair runPhpFunction(void* frame) {
  const uint64_t hash = record({asWord(frame)});
  return {hash % 50, hash};
}

}  // namespace tusk::backend::testing
