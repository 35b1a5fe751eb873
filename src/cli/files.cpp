#include "cli/files.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "files/write.h"

namespace tusk::cli {
namespace {

[[noreturn]] void fail(const std::string& what, int error = errno) {
  throw std::system_error{error, std::generic_category(), what};
}

}  // namespace

void requireReadableFile(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) fail("cannot read " + path);
  if (std::filesystem::is_directory(path)) fail("cannot read " + path, EISDIR);
}

std::string readFile(const std::string& path) {
  requireReadableFile(path);
  std::ostringstream content;
  content << std::ifstream{path}.rdbuf();
  return std::move(content).str();
}

void writeFile(const std::string& path, std::string_view content) {
  try {
    files::write(path, content, {.durable = false, .patience = {}});
  } catch (const std::system_error& error) {
    fail("cannot write " + path, error.code().value());
  }
}

bool isSameFile(const std::string& first, const std::string& second) {
  std::error_code absent;
  return std::filesystem::is_regular_file(first, absent) &&
         std::filesystem::equivalent(first, second, absent);
}

void requireNoInputAt(const std::string& output, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (isSameFile(output, input))
      throw std::runtime_error{"cannot write " + output + ": that would overwrite the input " +
                               input};
  }
}

bool fileExists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string ownDirectory() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

TemporaryDirectory::TemporaryDirectory(const std::string& parent)
    : path_{std::filesystem::absolute(parent.empty() ? std::filesystem::temp_directory_path()
                                                     : std::filesystem::path{parent}) /
            "tusk-XXXXXX"} {
  if (mkdtemp(path_.data()) == nullptr) fail("cannot make " + path_);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace tusk::cli
