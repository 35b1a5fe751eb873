#include "cache/room.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "cache/code_cache.h"

namespace tusk::cache {
namespace {

constexpr size_t kSize = size_t{4} << 20;

class Cache : public testing::TestWithParam<Sharing> {
 protected:
  static size_t fill(Area& area, size_t piece, bool writes = true) {
    size_t total = 0;
    while (uint8_t* memory = area.take(piece)) {
      if (writes) {
        EXPECT_EQ(std::count(memory, memory + piece, 0), static_cast<ptrdiff_t>(piece));
        std::memset(memory, 0xab, piece);
      }
      total += piece;
    }
    return total;
  }

  const CodeCache::Shape shape{kSize, GetParam()};
  AddressSpace space{nullptr, CodeCache::addressesFor(shape)};
  CodeCache& cache = CodeCache::create(space, shape);
};

TEST_P(Cache, AnyOneAreaCanTakeNearlyAll) {
  for (Area* area : {&cache.hot, &cache.cold, &cache.data, &cache.metadata}) {
    EXPECT_GT(fill(*area, 256, area == &cache.data || area == &cache.metadata), kSize * 95 / 100);
    EXPECT_TRUE(area->isExhausted());
    cache.clearTranslations();
    EXPECT_EQ(area->used(), 0U);
  }
}

TEST_P(Cache, HotCodeStaysInOnePiece) {
  uint8_t* next = cache.hot.room().data();
  for (int round = 0; round < 100; ++round, next += 10'000) {
    ASSERT_NE(cache.data.take(5'000), nullptr);
    ASSERT_EQ(cache.hot.take(10'000), next);
    EXPECT_TRUE(cache.holdsCode(next) && !cache.data.contains(next));
  }
}

TEST_P(Cache, WhatWasCodeComesBackAsZeros) {
  const std::vector<uint8_t> code(100'000, 0xcc);
  while (uint8_t* address = cache.cold.take(code.size())) cache.room.writeCode(address, code);
  cache.clearTranslations();
  EXPECT_GT(fill(cache.metadata, 4096), kSize * 9 / 10);
}

TEST_P(Cache, KeptMemorySurvivesEvenBeyondTheFirstChunk) {
  std::vector<uint8_t*> kept;
  while (cache.records.used() < 3 * cache.room.chunkBytes()) {
    kept.push_back(cache.records.take(1000));
    std::memset(kept.back(), 7, 1000);
  }
  cache.records.keep();
  const size_t used = cache.records.used();
  fill(cache.records, 1024);
  cache.records.clear();
  EXPECT_EQ(cache.records.used(), used);
  fill(cache.records, 1024);
  for (uint8_t* memory : kept) EXPECT_EQ(std::count(memory, memory + 1000, 7), 1000);
}

INSTANTIATE_TEST_SUITE_P(Both, Cache, testing::Values(Sharing::Private, Sharing::WithForks));

TEST(SharedCache, ProcessesNeverGetTheSameBytes) {
  const CodeCache::Shape shape{kSize, Sharing::WithForks};
  AddressSpace space{nullptr, CodeCache::addressesFor(shape)};
  CodeCache& cache = CodeCache::create(space, shape);
  const pid_t child = fork();
  std::vector<pid_t*> taken;
  while (auto* word = cache.allocate<pid_t>()) *taken.emplace_back(word) = getpid();
  const bool areOwn = std::ranges::all_of(taken, [](pid_t* word) { return *word == getpid(); });
  if (child == 0) _exit(areOwn ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_TRUE(areOwn && status == 0);
}

}  // namespace
}  // namespace tusk::cache
