#pragma once

#include <string>
#include <string_view>
#include <vector>

// These throw errors that name the file and the cause.
namespace tusk::cli {

void requireReadableFile(const std::string& path);
std::string readFile(const std::string& path);
void writeFile(const std::string& path, std::string_view content);
bool fileExists(const std::string& path);
// The directory of the running tusk command.
std::string ownDirectory();

// Leaves out the separators, and the empty part after a last one.
std::vector<std::string> split(std::string_view text, char separator);

class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::string& path() const { return path_; }
  std::string file(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace tusk::cli
