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
      lines.push_back(text.substr(start, std::min(end - start, kLineLimit)));
      start = end + 1;
    } while (start < text.size());
  }
  return lines;
}

}  // namespace

std::vector<dump::SourceLine> Listings::linesOf(const zend_op_array& code) {
  const auto [file, isNew] = files_.try_emplace(ZSTR_VAL(code.filename));
  if (isNew) file->second = readLines(ZSTR_VAL(code.filename));
  std::map<uint32_t, std::vector<std::string>> oplines;
  for (const zend_op& op : std::span{code.opcodes, code.last})
    oplines[op.lineno].push_back(listingOf(code, op));
  std::vector<dump::SourceLine> lines;
  for (auto& [number, listed] : oplines) {
    const bool hasText = number - 1 < file->second.size();
    lines.push_back({number, hasText ? file->second[number - 1] : "", 0, std::move(listed)});
  }
  return lines;
}

}  // namespace tusk::insight
