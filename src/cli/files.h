#pragma once

#include <string>
#include <string_view>
#include <vector>

// These throw errors that name the file and the cause.
namespace tusk::cli {

void requireReadableFile(const std::string& path);
std::string readFile(const std::string& path);
void writeFile(const std::string& path, std::string_view content);
// Whether they are one regular file, by whatever links.
bool isSameFile(const std::string& first, const std::string& second);
void requireNoInputAt(const std::string& output, const std::vector<std::string>& inputs);
bool fileExists(const std::string& path);
// The directory of the running tusk command.
std::string ownDirectory();

class TemporaryDirectory {
 public:
  // In this folder, or else in the system's for temporary files.
  explicit TemporaryDirectory(const std::string& parent = {});
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::string& path() const { return path_; }
  std::string file(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace tusk::cli
