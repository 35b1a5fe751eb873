#include "cli/php_info.h"

#include <fmt/format.h>

#include "cli/process.h"
#include "cli/text.h"

namespace tusk::cli {
namespace {

// php-cgi prints a web page, with a row of a table on each line.
std::string plainTextOf(std::string page) {
  constexpr std::pair<const char*, const char*> kReplacements[] = {
      {" </td>", "</td>"},
      {"<tr><td class=\"e\">", ""},
      {"</td><td class=\"v\">", " => "},
      {"</td></tr>", ""},
      {"<i>no value</i>", "no value"},
      {"&quot;", "\""},
      {"&#039;", "'"},
      {"&lt;", "<"},
      {"&gt;", ">"},
      {"&amp;", "&"}};
  for (const auto& [markup, plain] : kReplacements) page = replaceAll(page, markup, plain);
  return page;
}

}  // namespace

PhpInfo::PhpInfo(std::vector<std::string> command) : binary_{command.front()} {
  command.emplace_back("-i");
  const Outcome outcome = capture({command});
  text_ = "\n" + outcome.output + outcome.errors;
  if (value("PHP Version").empty()) text_ = plainTextOf(text_);
  if (value("PHP Version").empty()) {
    throw std::runtime_error{
        fmt::format("{} is not a working PHP ({})", binary_, outcome.describeEnd())};
  }
}

std::string PhpInfo::value(const std::string& name, const std::string& section) const {
  const std::string key = "\n" + name + " => ";
  const size_t row = text_.find(key, text_.find("\n" + section));
  if (row == std::string::npos) return "";
  const size_t start = row + key.size();
  return text_.substr(start, std::min(text_.find('\n', start), text_.find(" => ", start)) - start);
}

PhpBuild PhpInfo::build() const {
  const std::string version = value("PHP Version");
  return {.binary = binary_,
          .version = version.substr(0, version.find('.', version.find('.') + 1)),
          .extensionDirectory = value("extension_dir"),
          .isThreadSafe = value("Thread Safety") == "enabled",
          .isDebug = value("Debug Build") == "yes",
          .loadsTusk = !value("Tusk JIT").empty()};
}

std::string PhpInfo::loadError() const {
  for (const std::string& line : split(text_, '\n')) {
    const bool namesTusk =
        line.find("tusk") != std::string::npos || line.find("Tusk") != std::string::npos;
    for (const char* complaint :
         {"Failed loading", "Cannot load", "Unable to load", "Invalid library", "requires Zend"}) {
      if (namesTusk && line.find(complaint) != std::string::npos) return line;
    }
  }
  return "";
}

}  // namespace tusk::cli
