#include "saved_profile/file.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <system_error>

#include "files/write.h"
#include "saved_profile/text.h"

namespace tusk::saved_profile {
namespace {

constexpr const char* kNotRegular = "it is not a regular file";

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

void require(bool succeeded) {
  if (!succeeded) throw Error{std::strerror(errno)};
}

void requireRegularFile(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) throw Error{kNotRegular};
}

void requireSizeWithinLimit(size_t size) {
  if (size > kFileSizeLimit)
    throw Error{fmt::format("it is larger than the limit of {} MB", kFileSizeLimit >> 20)};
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
  try {
    files::write(path, text);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::is_a_directory) throw Error{kNotRegular};
    throw Error{error.code() == std::errc::stream_timeout ? "nobody reads it"
                                                          : error.code().message()};
  }
}

}  // namespace tusk::saved_profile
