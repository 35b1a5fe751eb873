#include "zend/file_access.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ir/hash_index.h"

namespace tusk::zend {
namespace {

using ir::mixHash;

uint64_t identityOfRoot() {
  struct stat root {};
  stat("/", &root);
  return mixHash(mixHash(1, root.st_dev), root.st_ino);
}

// An archive stands for all that is in it. Empty if the name is no path.
std::string fileOf(std::string_view script) {
  constexpr std::string_view kPhar = "phar://";
  const bool isInArchive = script.starts_with(kPhar);
  std::string path{script.substr(isInArchive ? kPhar.size() : 0)};
  if (!path.starts_with('/')) return {};
  while (isInArchive && access(path.c_str(), F_OK) != 0 && errno == ENOTDIR)
    path.resize(path.rfind('/'));
  return path;
}

}  // namespace

Origin originOf(std::string_view script) {
  struct stat status {};
  if (stat(fileOf(script).c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return 0;
  return mixHash(identityOfRoot(), status.st_uid) | 1;
}

uint64_t requestIdentity() {
  const char* basedir = PG(open_basedir) != nullptr ? PG(open_basedir) : "";
  return mixHash(mixHash(identityOfRoot(), uint64_t{geteuid()} << 32 | getegid()),
                 std::hash<std::string_view>{}(basedir));
}

std::string absolutePath(const char* path) {
  char directory[MAXPATHLEN];
  const bool isRelative = path[0] != '/' && path[0] != '\0';
  if (!isRelative || VCWD_GETCWD(directory, sizeof directory) == nullptr) return path;
  return std::string{directory} + '/' + path;
}

const FileAccess::Answer& FileAccess::ask(std::string_view script) {
  if (const auto known = answers_.find(script); known != answers_.end()) return known->second;
  const std::string path = fileOf(script);
  const bool isForbidden =
      !path.empty() &&
      (php_check_open_basedir_ex(path.c_str(), 0) != 0 ||
       (faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) != 0 && errno == EACCES));
  const Answer answer{isForbidden, isForbidden ? 0 : originOf(script)};
  return answers_.emplace(script, answer).first->second;
}

bool FileAccess::mayKnowOwn(std::string_view script) { return !ask(script).isForbidden; }

bool FileAccess::mayKnow(std::string_view script) { return ask(script).origin != 0; }

bool FileAccess::mayKnow(std::string_view script, Origin origin) {
  return origin != 0 && ask(script).origin == origin;
}

}  // namespace tusk::zend
