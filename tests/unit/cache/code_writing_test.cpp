#include "cache/code_writing.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <thread>

#include "cache/code_cache.h"

namespace tusk::cache {
namespace {

using Function = int (*)();

struct Rig {
  Rig(Sharing sharing, CodeWriting writing) : shape{size_t{4} << 20, sharing, 0, writing} {}

  // A function that returns the value, after `padding` bytes that do nothing.
  Function add(uint8_t value, size_t padding = 0) {
#if defined(__aarch64__)
    std::vector<uint32_t> instructions(padding / 4, 0xd503201f);
    instructions.insert(instructions.end(), {0x52800000U | value << 5, 0xd65f03c0});
#else
    std::vector<uint8_t> instructions(padding, 0x90);
    instructions.insert(instructions.end(), {0xb8, value, 0, 0, 0, 0xc3});
#endif
    const std::span code{reinterpret_cast<const uint8_t*>(instructions.data()),
                         std::span{instructions}.size_bytes()};
    uint8_t* address = cache.hot.take(code.size());
    cache.room.writeCode(address, code);
    return reinterpret_cast<Function>(address);
  }

  const CodeCache::Shape shape;
  AddressSpace space{nullptr, CodeCache::addressesFor(shape)};
  CodeCache& cache = CodeCache::create(space, shape);
};

TEST(SharedCode, RunsOnWhileAnotherThreadWritesIntoItsPage) {
  Rig rig{Sharing::WithForks, CodeWriting::BySecondMapping};
  const Function first = rig.add(7);
  std::atomic<bool> isRunning = false;
  const std::jthread runner{[&](const std::stop_token& stop) {
    while (!stop.stop_requested() && first() == 7) isRunning = true;
  }};
  while (!isRunning) std::this_thread::yield();
  for (int value = 0; value < 200; ++value) EXPECT_EQ(rig.add(value)(), value);
}

class PrivateCode : public testing::TestWithParam<CodeWriting> {};

TEST_P(PrivateCode, SpansChunks) {
  Rig rig{Sharing::Private, GetParam()};
  for (int value = 0; value < 5; ++value)
    EXPECT_EQ(rig.add(value, rig.cache.room.chunkBytes() + 100)(), value);
}

TEST_P(PrivateCode, IsEachSidesOwnAfterAFork) {
  Rig rig{Sharing::Private, GetParam()};
  const Function early = rig.add(1);
  std::array<int, 2> parentHasWritten{};
  ASSERT_EQ(pipe(parentHasWritten.data()), 0);
  const pid_t child = fork();
  if (child == 0) {
    char byte = 0;
    const bool keepsEarly = read(parentHasWritten[0], &byte, 1) == 1 && early() == 1;
    _exit(keepsEarly && rig.add(2)() == 2 && early() == 1 ? 0 : 1);
  }
  rig.cache.clearTranslations();
  const std::array later{rig.add(3), rig.add(4)};
  ASSERT_EQ(write(parentHasWritten[1], "", 1), 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(later[0], early);
  EXPECT_EQ(later[0]() + later[1](), 7);
}

INSTANTIATE_TEST_SUITE_P(Both, PrivateCode,
                         testing::Values(CodeWriting::ByProtection, CodeWriting::BySecondMapping));

}  // namespace
}  // namespace tusk::cache
