#include "insight/listing.h"

#include <sys/stat.h>

#include <fstream>

#include "insight/wording.h"

namespace tusk::insight {
namespace {

constexpr size_t kLineLimit = 300;

// PHP ends a line at LF, at CRLF and at a lone CR.
std::vector<std::string> readLines(const char* path) {
  struct stat status {};
  if (php_check_open_basedir_ex(path, 0) != 0 || stat(path, &status) != 0 ||
      !S_ISREG(status.st_mode))
    return {};
  std::vector<std::string> lines;
  std::ifstream file{path};
  for (std::string text; std::getline(file, text);) {
    size_t start = 0;
    do {
      const size_t end = std::min(text.find('\r', start), text.size());
      lines.emplace_back(
          startOfText(std::string_view{text}.substr(start, end - start), kLineLimit));
      start = end + 1;
    } while (start < text.size());
  }
  return lines;
}

}  // namespace

std::vector<dump::SourceLine> Listings::linesOf(const std::string& path, const zend_op_array* code,
                                                const std::set<uint32_t>& numbers) {
  const auto [file, isNew] = files_.try_emplace(path);
  if (isNew) file->second = readLines(path.c_str());
  std::map<uint32_t, std::vector<std::string>> oplines;
  for (const uint32_t number : numbers) oplines[number];
  for (uint32_t index = 0; code != nullptr && index < code->last; ++index)
    oplines[code->opcodes[index].lineno].push_back(listingOf(*code, code->opcodes[index]));
  std::vector<dump::SourceLine> lines;
  for (auto& [number, listed] : oplines) {
    const bool hasText = number - 1 < file->second.size();
    lines.push_back({number, hasText ? file->second[number - 1] : "", 0, std::move(listed)});
  }
  return lines;
}

}  // namespace tusk::insight
