#include "files/write.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <thread>

#include "files/descriptor.h"

namespace tusk::files {
namespace {

using Clock = std::chrono::steady_clock;
using Path = std::filesystem::path;

constexpr int kMostLinks = 40;  // As in the kernel.
constexpr std::chrono::milliseconds kTick{10};
constexpr const char* kAccessList = "system.posix_acl_access";

[[noreturn]] void fail(int error) { throw std::system_error{error, std::generic_category()}; }

void require(bool succeeded) {
  if (!succeeded) fail(errno);
}

// A reader that has gone and `ulimit -f` then give an error, and do not end the process.
class WriteSignalScope {
 public:
  WriteSignalScope() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGPIPE);
    sigaddset(&signals_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals_, &earlier_);
  }
  WriteSignalScope(const WriteSignalScope&) = delete;
  ~WriteSignalScope() {
    const timespec noWait{};
    while (sigtimedwait(&signals_, nullptr, &noWait) > 0) continue;
    pthread_sigmask(SIG_SETMASK, &earlier_, nullptr);
  }

 private:
  sigset_t signals_;
  sigset_t earlier_;
};

// What a path comes to once its links are followed.
struct Target {
  Path path;
  std::optional<struct stat> status = {};
  std::optional<int> ownDescriptor = {};
};

// In a folder such as /tmp, another user could lead the content to a place of their choice. The
// kernel has the same rule (fs.protected_symlinks), but does not see these links followed.
void requireNotPlanted(const Path& folder, const struct stat& entry) {
  struct stat status {};
  require(stat(folder.c_str(), &status) == 0);
  const bool isShared = (status.st_mode & S_ISVTX) != 0 && (status.st_mode & S_IWOTH) != 0;
  if (isShared && entry.st_uid != geteuid() && entry.st_uid != status.st_uid) fail(EACCES);
}

Target resolve(Path path) {
  for (int links = 0; links <= kMostLinks; ++links) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) {
      require(errno == ENOENT && path.has_filename());
      return {path};
    }
    const Path folder = path.has_parent_path() ? path.parent_path() : ".";
    requireNotPlanted(folder, status);
    if (!S_ISLNK(status.st_mode)) return {path, status};
    if (std::error_code noProc; std::filesystem::equivalent(folder, "/proc/self/fd", noProc))
      return {.path = path, .ownDescriptor = std::stoi(path.filename())};
    path = folder / std::filesystem::read_symlink(path);
  }
  fail(ELOOP);
}

bool hasRunOut(const WriteOptions& options, Clock::time_point since) {
  return options.patience && Clock::now() - since > *options.patience;
}

int openStream(const Target& target, const WriteOptions& options) {
  for (const auto started = Clock::now();; std::this_thread::sleep_for(kTick)) {
    const int descriptor =
        open(target.path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor >= 0) return descriptor;
    const bool lacksReader = errno == ENXIO && S_ISFIFO(target.status->st_mode);
    require(lacksReader);
    if (hasRunOut(options, started)) fail(ETIME);
  }
}

void pour(int descriptor, std::string_view content, const WriteOptions& options) {
  for (auto lastTaken = Clock::now(); !content.empty();) {
    if (hasRunOut(options, lastTaken)) fail(ETIME);
    pollfd room{descriptor, POLLOUT, 0};
    if (poll(&room, 1, kTick.count()) <= 0) continue;
    // More than this could block on a descriptor that was opened by someone else.
    const ssize_t count =
        ::write(descriptor, content.data(), std::min<size_t>(content.size(), PIPE_BUF));
    require(count >= 0 || errno == EAGAIN || errno == EINTR);
    if (count <= 0) continue;
    content.remove_prefix(count);
    lastTaken = Clock::now();
  }
}

void fill(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = ::write(descriptor, content.data(), content.size());
    require(count >= 0 || errno == EINTR);
    if (count > 0) content.remove_prefix(count);
  }
}

void inheritAccess(int descriptor, const Target& old) {
  const struct stat& status = *old.status;
  const bool keepsGroup = fchown(descriptor, status.st_uid, status.st_gid) == 0 ||
                          fchown(descriptor, static_cast<uid_t>(-1), status.st_gid) == 0;
  // With an access list, the group's bits are only its mask. The folder may have given another.
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(old.path.c_str(), kAccessList, list.data(), list.size());
  if (size > 0 && keepsGroup) {
    require(fsetxattr(descriptor, kAccessList, list.data(), size, 0) == 0);
  } else {
    fremovexattr(descriptor, kAccessList);
  }
  mode_t mode = status.st_mode & ACCESSPERMS;
  // Another group gets no more than everybody had.
  if (!keepsGroup) mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
  require(fchmod(descriptor, mode) == 0);
}

void replace(const Target& target, std::string_view content, const WriteOptions& options) {
  // Renaming would pass over a file's protection against writing.
  if (target.status && (target.status->st_mode & S_IWUSR) == 0)
    require(eaccess(target.path.c_str(), W_OK) == 0);
  uint64_t number = 0;
  require(getrandom(&number, sizeof number, 0) >= 0);
  const Path draft = target.path.parent_path() / fmt::format(".tusk-{:016x}", number);
  // Unlike mkstemp(), open() heeds the umask.
  const Descriptor file{open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                             target.status ? 0600 : options.newMode)};
  require(file.isOpen());
  try {
    fill(file.number(), content);
    if (target.status) inheritAccess(file.number(), target);
    require(!options.durable || fsync(file.number()) == 0);
    require(std::rename(draft.c_str(), target.path.c_str()) == 0);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

void write(const std::string& path, std::string_view content, const WriteOptions& options) {
  const WriteSignalScope signals;
  const Target target = resolve(path);
  if (target.ownDescriptor) {
    if ((fcntl(*target.ownDescriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) fail(EBADF);
    pour(*target.ownDescriptor, content, options);
  } else if (!target.status || S_ISREG(target.status->st_mode)) {
    replace(target, content, options);
  } else {
    pour(Descriptor{openStream(target, options)}.number(), content, options);
  }
}

}  // namespace tusk::files
