#include "files/write.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "files/descriptor.h"

namespace tusk::files {
namespace {

namespace fs = std::filesystem;

constexpr uid_t kStranger = 4242;
const std::string kMoreThanAPipeHolds(1 << 20, 'x');
const WriteOptions kImpatient{.patience = std::chrono::milliseconds{30}};

std::string contentOf(const std::string& path) {
  std::ifstream file{path};
  return {std::istreambuf_iterator<char>{file}, {}};
}

struct stat statusOf(const std::string& path) {
  struct stat status {};
  EXPECT_EQ(lstat(path.c_str(), &status), 0);
  return status;
}

mode_t modeOf(const std::string& path) { return statusOf(path).st_mode & ALLPERMS; }

int errorOf(const std::string& path, std::string_view content, const WriteOptions& options = {}) {
  try {
    write(path, content, options);
    return 0;
  } catch (const std::system_error& error) {
    return error.code().value();
  }
}

class Write : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    file = folder + "/file";
    link = folder + "/link";
    umask(022);
  }
  void TearDown() override { fs::remove_all(folder); }

  void makeFile(mode_t mode) const {
    std::ofstream{file} << "old";
    chmod(file.c_str(), mode);
  }
  void makeFifo() const { ASSERT_EQ(mkfifo(file.c_str(), 0600), 0); }
  long entries() const { return std::distance(fs::directory_iterator{folder}, {}); }

  std::string folder = testing::TempDir() + "tusk-files-XXXXXX";
  std::string file;
  std::string link;
};

class WriteAmongUsers : public Write {
 protected:
  void SetUp() override {
    Write::SetUp();
    if (geteuid() != 0) GTEST_SKIP() << "only root can act as another user";
  }

  int errorAsStranger() const {
    chmod(folder.c_str(), 0777);
    EXPECT_EQ(seteuid(kStranger), 0);
    const int error = errorOf(file, "new");
    EXPECT_EQ(seteuid(0), 0);
    return error;
  }
};

TEST_F(Write, ANewFileHeedsTheUmask) {
  umask(027);
  write(file, "new");
  EXPECT_EQ(contentOf(file), "new");
  EXPECT_EQ(modeOf(file), 0640);
}

TEST_F(Write, ANewFileCanBePrivate) {
  write(file, "new", {.newMode = 0600});
  EXPECT_EQ(modeOf(file), 0600);
}

TEST_F(Write, KeepsTheModeOfTheFileThatItReplaces) {
  for (const mode_t mode : {0600, 0640, 0666}) {
    makeFile(mode);
    write(file, "new");
    EXPECT_EQ(contentOf(file), "new");
    EXPECT_EQ(modeOf(file), mode);
  }
}

TEST_F(Write, ReplacesTheTargetOfLinksWhileAReaderKeepsTheOldOne) {
  makeFile(0600);
  fs::create_directory(folder + "/below");
  fs::create_symlink("../file", folder + "/below/step");
  fs::create_symlink("below/step", link);
  std::ifstream reader{file};
  write(link, "new");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(contentOf(file), "new");
  EXPECT_EQ(modeOf(file), 0600);
  EXPECT_EQ(std::string(std::istreambuf_iterator<char>{reader}, {}), "old");
}

TEST_F(Write, MakesTheTargetOfADanglingLink) {
  fs::create_symlink(file, link);
  write(link, "new");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(contentOf(file), "new");
}

TEST_F(Write, SaysWhyItCannot) {
  fs::create_symlink("link", link);
  EXPECT_EQ(errorOf(link, "new"), ELOOP);
  EXPECT_EQ(errorOf(folder, "new"), EISDIR);
  EXPECT_EQ(errorOf(folder + "/missing/file", "new"), ENOENT);
  EXPECT_EQ(errorOf("", "new"), ENOENT);
  EXPECT_EQ(entries(), 1);
}

TEST_F(Write, AFailureLeavesTheOldFileAndNoOther) {
  makeFile(0644);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{10, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  const int error = errorOf(file, kMoreThanAPipeHolds);
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(error, EFBIG);
  EXPECT_EQ(contentOf(file), "old");
  EXPECT_EQ(entries(), 1);
}

TEST_F(Write, WritesIntoAFifo) {
  makeFifo();
  auto received = std::async(std::launch::async, contentOf, file);
  write(file, kMoreThanAPipeHolds, {.patience = {}});
  EXPECT_TRUE(received.get() == kMoreThanAPipeHolds);
  EXPECT_TRUE(fs::is_fifo(file));
}

TEST_F(Write, GivesUpOnAFifoThatNobodyOpensOrReads) {
  makeFifo();
  EXPECT_EQ(errorOf(file, "new", kImpatient), ETIME);
  const Descriptor idleReader{open(file.c_str(), O_RDONLY | O_NONBLOCK)};
  EXPECT_EQ(errorOf(file, kMoreThanAPipeHolds, kImpatient), ETIME);
  EXPECT_TRUE(fs::is_fifo(file));
}

TEST_F(Write, SurvivesAReaderThatLeaves) {
  makeFifo();
  const auto reader = std::async(std::launch::async, [&] { std::ifstream{file}.get(); });
  EXPECT_EQ(errorOf(file, kMoreThanAPipeHolds, {.patience = {}}), EPIPE);
}

TEST_F(Write, GoesOnWhereAnOwnDescriptorStands) {
  makeFile(0644);
  const Descriptor log{open(file.c_str(), O_WRONLY | O_APPEND)};
  write("/dev/fd/" + std::to_string(log.number()), ", new");
  EXPECT_EQ(contentOf(file), "old, new");
}

TEST_F(WriteAmongUsers, KeepsTheOwner) {
  makeFile(0640);
  ASSERT_EQ(chown(file.c_str(), kStranger, kStranger), 0);
  write(file, "new");
  EXPECT_EQ(statusOf(file).st_uid, kStranger);
  EXPECT_EQ(statusOf(file).st_gid, kStranger);
}

TEST_F(WriteAmongUsers, AnotherGroupGetsNoMoreThanEverybody) {
  makeFile(0664);
  ASSERT_EQ(chown(file.c_str(), 0, kStranger + 1), 0);
  EXPECT_EQ(errorAsStranger(), 0);
  EXPECT_EQ(modeOf(file), 0644);
}

TEST_F(WriteAmongUsers, RefusesAFileThatIsProtectedAgainstWriting) {
  makeFile(0444);
  EXPECT_EQ(errorAsStranger(), EACCES);
  EXPECT_EQ(contentOf(file), "old");
}

TEST_F(WriteAmongUsers, RefusesAStrangersLinkInASharedFolder) {
  makeFile(0644);
  chmod(folder.c_str(), 01777);
  fs::create_symlink(file, link);
  ASSERT_EQ(lchown(link.c_str(), kStranger, kStranger), 0);
  EXPECT_EQ(errorOf(link, "new"), EACCES);
  EXPECT_EQ(contentOf(file), "old");
}

}  // namespace
}  // namespace tusk::files
