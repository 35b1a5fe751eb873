#include "saved_profile/file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "saved_profile/text.h"

namespace tusk::saved_profile {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

void require(bool succeeded) {
  if (!succeeded) throw Error{std::strerror(errno)};
}

void requireRegularFile(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) throw Error{"it is not a regular file"};
}

void requireSizeWithinLimit(size_t size) {
  if (size > kFileSizeLimit)
    throw Error{fmt::format("it is larger than the limit of {} MB", kFileSizeLimit >> 20)};
}

void writeAndClose(int descriptor, std::string_view text) {
  const File file{fdopen(descriptor, "w")};
  require(file != nullptr && std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() &&
          std::fflush(file.get()) == 0 && fchmod(descriptor, 0644) == 0 && fsync(descriptor) == 0);
}

}  // namespace

Profile readFile(const std::string& path) {
  struct stat status {};
  require(stat(path.c_str(), &status) == 0);
  requireRegularFile(status);
  const File file{std::fopen(path.c_str(), "re")};
  // A deployment may have replaced the file in between.
  require(file != nullptr && fstat(fileno(file.get()), &status) == 0);
  requireSizeWithinLimit(status.st_size);
  std::string text(status.st_size, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  require(std::ferror(file.get()) == 0);
  return parse(text);
}

void writeFile(const std::string& path, const Profile& profile) {
  const std::string text = print(profile);
  requireSizeWithinLimit(text.size());
  if (struct stat status{}; stat(path.c_str(), &status) == 0) requireRegularFile(status);
  std::string temporary = path + ".XXXXXX";
  const int descriptor = mkstemp(temporary.data());
  require(descriptor >= 0);
  try {
    writeAndClose(descriptor, text);
    require(std::rename(temporary.c_str(), path.c_str()) == 0);
  } catch (const Error&) {
    unlink(temporary.c_str());
    throw;
  }
}

}  // namespace tusk::saved_profile
