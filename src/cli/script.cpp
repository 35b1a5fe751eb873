#include "cli/script.h"

#include <algorithm>
#include <filesystem>

#include "cli/files.h"
#include "cli/text.h"

namespace tusk::cli {
namespace {

bool startsWithOpeningTag(std::string_view text) {
  if (!text.starts_with("<?")) return false;
  text.remove_prefix(2);
  if (text.starts_with('=')) return true;
  if (lowercase(text.substr(0, 3)) == "php") text.remove_prefix(3);
  return trim(text.substr(0, 1)).empty();
}

bool startsAsPhp(std::string_view text) {
  text = withoutByteOrderMark(text);
  if (text.starts_with("#!")) text.remove_prefix(std::min(text.find('\n'), text.size()));
  return startsWithOpeningTag(trim(text));
}

bool hasOpeningTag(std::string_view text) {
  for (size_t at = text.find("<?"); at != text.npos; at = text.find("<?", at + 1)) {
    if (startsWithOpeningTag(text.substr(at))) return true;
  }
  return false;
}

}  // namespace

void requirePhpScript(const std::string& path) {
  requireReadableFile(path);
  const std::string ending = lowercase(std::filesystem::path{path}.extension().string());
  // A pipe can be read only once, and an archive may be compressed.
  if (!std::filesystem::is_regular_file(path) || ending == ".phar") return;
  const std::string text = readFile(path);
  // A tag further down counts only with the right name, since a README has them too.
  const bool isNamedAsPhp = ending == ".php" || ending == ".phtml" || ending == ".inc";
  if (startsAsPhp(text) || (isNamedAsPhp && (text.empty() || hasOpeningTag(text)))) return;
  const bool isDump = text.substr(0, 100).find("\"tuskDump\"") != std::string::npos;
  throw std::runtime_error{path + " is not a PHP script: " +
                           (isDump ? "it is a dump, which explain and report take with --dump"
                                   : "it does not begin with <?php")};
}

}  // namespace tusk::cli
