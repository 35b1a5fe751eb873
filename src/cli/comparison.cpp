#include "cli/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/files.h"
#include "cli/text.h"

namespace tusk::cli {
namespace {

constexpr size_t kContext = 60;

// The part of a line around `offset`, quoted.
std::string excerpt(std::string_view text, size_t offset) {
  const size_t lineStart = text.substr(0, offset).rfind('\n') + 1;
  if (lineStart == text.size()) return "(nothing)";
  const size_t first = std::max(lineStart, offset - std::min(offset, kContext));
  const size_t last = std::min(text.find('\n', offset), offset + kContext);
  return fmt::format("{:?}", text.substr(first, last + 1 - first));
}

Difference compareText(const char* stream, std::string_view interpreter, std::string_view tusk) {
  const size_t offset = std::ranges::mismatch(interpreter, tusk).in1 - interpreter.begin();
  const auto line = std::ranges::count(interpreter.substr(0, offset), '\n') + 1;
  return {fmt::format("line {} of {}", line, stream), excerpt(interpreter, offset),
          excerpt(tusk, offset)};
}

}  // namespace

std::string Difference::describe() const {
  return fmt::format("The runs differ in {}:\n  interpreter: {}\n  Tusk:        {}\n", place,
                     interpreter, tusk);
}

Json Difference::toJson() const {
  return Json::object({{"place", place}, {"interpreter", interpreter}, {"tusk", tusk}});
}

std::optional<Difference> compare(const Outcome& interpreter, const Outcome& tusk) {
  const Difference end{"how they end", interpreter.describeEnd(), tusk.describeEnd()};
  // A crash explains the output that is missing.
  if (interpreter.signal != tusk.signal) return end;
  if (interpreter.output != tusk.output)
    return compareText("standard output", interpreter.output, tusk.output);
  if (interpreter.errors != tusk.errors)
    return compareText("standard error", interpreter.errors, tusk.errors);
  return end.interpreter != end.tusk ? std::optional{end} : std::nullopt;
}

void requireRepeatable(const Outcome& first, const Outcome& second) {
  if (const std::optional<Difference> difference = compare(first, second)) {
    throw std::runtime_error{fmt::format(
        "two runs without Tusk already differ in {} ({}, then {}); make the program repeatable",
        difference->place, difference->interpreter, difference->tusk)};
  }
}

double secondsAllowedAfter(const Outcome& interpreter) { return 20 * interpreter.seconds + 30; }

std::string TranslationLog::Function::pattern() const {
  // A comma would end the pattern, which matches the start of a path anyway.
  return file.starts_with('/') ? name + "@" + file.substr(0, file.find(',')) : name;
}

TranslationLog TranslationLog::read(const std::string& path) {
  TranslationLog log;
  std::set<std::string> seen;
  // Each line is "KIND NAME FILE:LINE BYTES", or else "entered COUNT".
  for (const std::string& line : split(fileExists(path) ? readFile(path) : "", '\n')) {
    const size_t name = line.find(' ') + 1;
    const size_t file = line.find(' ', name) + 1;
    const size_t colon = line.rfind(':');
    if (file == 0 || colon == std::string::npos || colon < file) continue;
    if (!line.starts_with("profile ")) ++log.translations;
    const Function function{line.substr(name, file - name - 1), line.substr(file, colon - file),
                            std::atoi(line.c_str() + colon + 1)};
    if (seen.insert(function.pattern()).second) log.functions.push_back(function);
  }
  return log;
}

}  // namespace tusk::cli
