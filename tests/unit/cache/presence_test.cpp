#include "cache/presence.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <thread>

namespace tusk::cache {
namespace {

TEST(Presence, LastsUntilTheLastThreadLeaves) {
  Presence presence;
  presence.open();
  EXPECT_FALSE(presence.hasAnyone());
  ASSERT_TRUE(presence.enter());
  std::jthread{[&] { presence.enter(); }}.join();
  presence.leave();
  EXPECT_TRUE(presence.hasAnyone());
  presence.leave();
  EXPECT_FALSE(presence.hasAnyone());
}

// This is how opcache asks for its users, and how it ends each request.
TEST(Presence, OnAnAdoptedFileIsSeenByTheOwnProcessAndSurvivesItsUnlocking) {
  const int file = memfd_create("lock", 0);
  const auto isLocked = [&] {
    flock lock{F_WRLCK, SEEK_SET, 1, 1, 0};
    return fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  };
  Presence presence;
  presence.adopt(open(("/proc/self/fd/" + std::to_string(file)).c_str(), O_RDONLY), 1);
  ASSERT_TRUE(presence.enter());
  flock everything{F_UNLCK, SEEK_SET, 0, 0, 0};
  ASSERT_EQ(fcntl(file, F_SETLK, &everything), 0);
  EXPECT_TRUE(isLocked());
  presence.leave();
  EXPECT_FALSE(isLocked());
  close(file);
}

}  // namespace
}  // namespace tusk::cache
