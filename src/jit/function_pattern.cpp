#include "jit/function_pattern.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "zend/oplines.h"

namespace tusk::jit {
namespace {

constexpr std::string_view kPhar = "phar://";

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

// Only `*` is special.
bool fits(std::string pattern, const char* text, int flags) {
  replaceAll(pattern, "[", "[[]");
  replaceAll(pattern, "?", "[?]");
  return fnmatch(pattern.c_str(), text, flags | FNM_NOESCAPE) == 0;
}

bool isPath(std::string_view text) { return text.starts_with('/') || text.starts_with(kPhar); }

bool isIdentifierPart(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter >= 0x80 ||
         std::string_view{"_\\*$"}.find(static_cast<char>(letter)) != std::string_view::npos;
}

bool isName(std::string name) {
  zend_str_tolower(name.data(), name.size());
  constexpr std::string_view kClosure = "{closure:";
  if (name == "{main}" || name == "{nothing}") return true;
  if (name.starts_with(kClosure) && name.ends_with('}')) {
    const std::string line = name.substr(kClosure.size(), name.size() - kClosure.size() - 1);
    return line == "*" || (!line.empty() && line.find_first_not_of("0123456789") == line.npos);
  }
  if (name.empty() || name.starts_with("::") || std::isdigit(name.front()) != 0) return false;
  replaceAll(name, "::", "");
  replaceAll(name, "@anonymous", "");
  return std::ranges::all_of(name, isIdentifierPart);
}

std::string normalized(std::string name) {
  replaceAll(name, "\\\\", "\\");
  replaceAll(name, "->", "::");
  if (name.starts_with('\\')) name.erase(0, 1);
  for (const std::string_view ending : {"()", "::class"}) {
    if (name.ends_with(ending)) name.erase(name.size() - ending.size());
  }
  if (name.ends_with('\\') || name.ends_with("::")) name += '*';
  return strcasecmp(name.c_str(), "{closure}") == 0 ? "{closure:*}" : name;
}

}  // namespace

FunctionPattern::FunctionPattern(std::string name, std::string path)
    : name_{std::move(name)}, path_{std::move(path)} {}

std::optional<FunctionPattern> FunctionPattern::parse(std::string_view text) {
  if (isPath(text)) return FunctionPattern{"", std::string{text}};
  size_t at = text.find('@');
  while (at != std::string_view::npos && !isPath(text.substr(at + 1))) at = text.find('@', at + 1);
  std::string name = normalized(std::string{text.substr(0, at)});
  if (!isName(name)) return std::nullopt;
  return FunctionPattern{std::move(name),
                         std::string{at != std::string_view::npos ? text.substr(at + 1) : ""}};
}

void FunctionPattern::followLinks() {
  if (path_.empty()) return;
  const size_t scheme = path_.starts_with(kPhar) ? kPhar.size() : 0;
  std::error_code error;
  realPath_ = path_.substr(0, scheme) +
              std::filesystem::weakly_canonical(path_.substr(scheme), error).string();
  if (error) realPath_ = path_;
  if (path_.ends_with('/') && !realPath_.ends_with('/')) realPath_ += '/';
}

bool FunctionPattern::matchesPath(const char* file) const {
  const auto starts = [&](const std::string& path) {
    if (path.find('*') != std::string::npos) return fits(path + '*', file, 0);
    return std::string_view{file}.starts_with(path);
  };
  return starts(path_) || (!realPath_.empty() && starts(realPath_));
}

bool FunctionPattern::coversAllOf(const zend_op_array& code) const {
  if (name_.find('*') != std::string::npos && fits(name_, zend::nameOf(code).c_str(), FNM_CASEFOLD))
    return true;
  return code.scope != nullptr && fits(name_, ZSTR_VAL(code.scope->name), FNM_CASEFOLD);
}

bool FunctionPattern::matches(const zend_op_array& code, const zend_op_array* enclosing) const {
  if (!matchesPath(ZSTR_VAL(code.filename))) return false;
  return name_.empty() || strcasecmp(name_.c_str(), zend::nameOf(code).c_str()) == 0 ||
         coversAllOf(code) || (enclosing != nullptr && coversAllOf(*enclosing));
}

std::vector<std::string> splitList(std::string_view text) {
  std::vector<std::string> items;
  for (const auto part : text | std::views::split(',')) {
    const std::string_view item{part.begin(), part.end()};
    const size_t first = item.find_first_not_of(" \t\r\n");
    if (first != std::string_view::npos)
      items.emplace_back(item.substr(first, item.find_last_not_of(" \t\r\n") + 1 - first));
  }
  return items;
}

}  // namespace tusk::jit
