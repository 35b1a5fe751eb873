#include "cli/files.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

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
  std::ofstream file{path};
  if (!(file << content << std::flush)) fail("cannot write " + path);
}

bool fileExists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string ownDirectory() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream{std::string{text}};
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

TemporaryDirectory::TemporaryDirectory()
    : path_{std::filesystem::absolute(std::filesystem::temp_directory_path()) / "tusk-XXXXXX"} {
  if (mkdtemp(path_.data()) == nullptr) fail("cannot make " + path_);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace tusk::cli
