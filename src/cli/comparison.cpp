#include "cli/comparison.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
  return differenceAt(stream, {interpreter, offset}, {tusk, offset});
}

}  // namespace

void ComparisonOptions::addOptionsTo(Command& command) {
  php.addOptionsTo(command);
  command.option("--timeout", timeout, "Seconds after which a run or a request counts as endless");
  command.flag("--eager", eager, "Compile code that has run only a few times");
  command.flag("--json", json, "Print the result as JSON");
}

double ComparisonOptions::secondsAllowedAfter(double interpreterSeconds) const {
  return timeout > 0 ? timeout : 20 * interpreterSeconds + 30;
}

std::string Difference::describe() const {
  const std::string heading =
      request ? fmt::format("The page {} differs at request {},", request->url, request->number)
              : "The runs differ";
  return fmt::format("{} in {}:\n  interpreter: {}\n  Tusk:        {}\n", heading, place,
                     interpreter, tusk);
}

Json toJson(const std::optional<Difference>& difference) {
  if (!difference) return {};
  const auto& [place, interpreter, tusk, request] = *difference;
  return Json::object({{"place", place},
                       {"interpreter", interpreter},
                       {"tusk", tusk},
                       {"url", request ? Json(request->url) : Json()},
                       {"request", request ? Json(request->number) : Json()}});
}

void printDifference(const Difference& difference) {
  fmt::print("{}`tusk bisect` can find the function that causes this.\n", difference.describe());
}

Difference differenceAt(const char* textName, PlaceInText interpreter, PlaceInText tusk) {
  const auto line = std::ranges::count(tusk.text.substr(0, tusk.offset), '\n') + 1;
  return {fmt::format("line {} of {}", line, textName),
          excerpt(interpreter.text, interpreter.offset), excerpt(tusk.text, tusk.offset)};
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

std::string compileOnly(const std::vector<std::string>& patterns) {
  return iniLine("tusk.only", fmt::format("{{nothing}},{}", fmt::join(patterns, ",")));
}

std::string TranslationLog::Function::pattern() const {
  // A comma would end the pattern, which matches the start of a path anyway.
  return file.starts_with('/') ? name + "@" + file.substr(0, file.find(',')) : name;
}

TranslationLog TranslationLog::read(const std::string& path) {
  TranslationLog log;
  std::set<std::string> seen;
  // Each line is "KIND NAME FILE:LINE BYTES", or else "entered COUNT".
  for (const std::string& line : split(fileExists(path) ? readFile(path) : "", '\n')) {
    log.hasEntries |= line.starts_with("entered ");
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
