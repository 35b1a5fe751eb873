#include "cli/inspection.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "cli/files.h"
#include "cli/output.h"
#include "cli/process.h"
#include "cli/script.h"

namespace tusk::cli {
namespace {

dump::Dump readDump(const std::string& path) {
  const std::string text = readFile(path);
  try {
    return dump::fromJson(text);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{fmt::format("cannot use the dump {}: {}", path, error.what())};
  }
}

// PHP's last complaint, if it has made one.
std::string lastError(const Outcome& outcome) {
  for (const std::string* text : {&outcome.errors, &outcome.output}) {
    const size_t found = text->rfind(" error: ");
    if (found == std::string::npos) continue;
    const size_t start = text->rfind('\n', found) + 1;
    return ": " + text->substr(start, text->find('\n', found) - start);
  }
  return "";
}

dump::Dump run(const Program& program) {
  requirePhpScript(program.script);
  const Php php{program.php};
  const TemporaryDirectory scratch;
  const std::string path = scratch.file("dump.json");
  IniLines required = php.withTusk();
  php.requireTusk(required);
  required.push_back(iniLine("tusk.inspect_file", path));
  const Outcome outcome = capture(
      {.command = php.command(php.steadyPacing(), required, program.script, program.arguments),
       .withInput = true});
  const std::string end =
      fmt::format("{} ended with {}{}", program.script, outcome.describeEnd(), lastError(outcome));
  if (!fileExists(path)) throw std::runtime_error{end + ", and left no dump"};
  dump::Dump dump = readDump(path);
  if (!outcome.succeeded() && dump.translations.empty()) throw std::runtime_error{end};
  if (!outcome.succeeded()) printNote("tusk: " + end);
  return dump;
}

CallNote noteOn(const dump::Dump& dump, const dump::Inlining& inlining, uint32_t viewed) {
  const std::string& callee = dump.functions[inlining.callee].name;
  std::string place = fmt::format("line {}", inlining.call.line);
  if (inlining.call.function != viewed)
    place += " of " + dump.functions[inlining.call.function].name;
  if (inlining.refusal.empty())
    return {inlining, fmt::format("{} is inlined at {}", callee, place)};
  return {inlining, fmt::format("{} is not inlined at {}: {}", callee, place, inlining.refusal)};
}

}  // namespace

void Subject::addOptionsTo(Command& command) {
  program.php.addOptionsTo(command);
  command.flag("--dump", isDump, "SCRIPT is a file from Tusk\\dump(), as is any named *.json");
  command.operand("SCRIPT", program.script, "The PHP program, whose output is not shown");
}

dump::Dump Subject::inspect() const {
  const std::string& path = program.script;
  const size_t dot = std::min(path.rfind('.'), path.size());
  return isDump || strcasecmp(path.c_str() + dot, ".json") == 0 ? readDump(path) : run(program);
}

std::vector<FunctionView> viewsOf(const dump::Dump& dump) {
  std::vector<FunctionView> views;
  for (const dump::Function& function : dump.functions) views.push_back({function});
  for (const dump::Translation& translation : dump.translations) {
    FunctionView& view = views[translation.start.function];
    view.translations.push_back(&translation);
    if (translation.replaced) continue;
    for (const dump::Inlining& inlining : translation.inlining) {
      const CallNote note = noteOn(dump, inlining, translation.start.function);
      if (std::ranges::count(view.calls, note.text, &CallNote::text) == 0)
        view.calls.push_back(note);
      std::vector<std::string>& callers = views[inlining.callee].inlinedInto;
      if (inlining.refusal.empty() && std::ranges::count(callers, view.function.name) == 0)
        callers.push_back(view.function.name);
    }
  }
  for (FunctionView& view : views) {
    std::ranges::stable_partition(
        view.calls, [](const CallNote& call) { return !call.inlining.refusal.empty(); });
  }
  std::vector<FunctionView> ranked;
  for (const uint32_t function : dump::rankFunctions(dump))
    ranked.push_back(std::move(views[function]));
  return ranked;
}

std::string titleOf(const dump::Translation& translation) {
  const std::string& entry = translation.entry;
  if (entry == "tracelet") return fmt::format("tracelet at line {}", translation.start.line);
  std::string title = entry == "function" ? "whole function"
                      : entry == "loop"   ? fmt::format("loop at line {}", translation.start.line)
                                        : fmt::format("resumed at line {}", translation.start.line);
  if (translation.version > 1) title += fmt::format(", version {}", translation.version);
  return translation.replaced ? title + " (replaced)" : title;
}

std::string sizeOf(const dump::Translation& translation) {
  const std::string size =
      fmt::format("{} bytes, {}", uint64_t{translation.hotBytes} + translation.coldBytes,
                  counted(translation.guards, "guard"));
  return translation.failedGuards > 0 ? size + ", " + counted(translation.failedGuards, "failure")
                                      : size;
}

std::string whyUncompiled(const FunctionView& view) {
  if (!view.translations.empty()) return "";
  return view.inlinedInto.empty() ? "It has not run often enough to be compiled."
                                  : "It is compiled only as a part of its callers.";
}

std::string textOf(const dump::Remark& remark) {
  return remark.count > 0 ? fmt::format("{} ({})", remark.text, counted(remark.count, "time"))
                          : remark.text;
}

std::string percent(uint64_t part, uint64_t whole) {
  return fmt::format("{:.0f}%", 100.0 * static_cast<double>(part) /
                                    static_cast<double>(std::max<uint64_t>(whole, 1)));
}

}  // namespace tusk::cli
