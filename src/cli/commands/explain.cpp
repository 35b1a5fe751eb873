#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/inspection.h"
#include "cli/json.h"

namespace tusk::cli {
namespace {

// Unless one function is asked for, its lists are cut to these lengths.
constexpr size_t kBriefCalls = 8;
constexpr size_t kBriefCallers = 3;

struct ExplainOptions {
  Subject subject;
  std::string function;
  int top = 10;
  bool json = false;
};

// The name may leave out the namespace and the class.
bool isNamed(const dump::Function& function, std::string wanted) {
  if (wanted.ends_with("()")) wanted.resize(wanted.size() - 2);
  if (wanted.starts_with('\\')) wanted.erase(0, 1);
  const std::string& name = function.name;
  if (wanted.size() > name.size()) return false;
  const size_t start = name.size() - wanted.size();
  return strcasecmp(name.c_str() + start, wanted.c_str()) == 0 &&
         (start == 0 || name[start - 1] == '\\' || name[start - 1] == ':');
}

std::vector<FunctionView> choose(const dump::Dump& dump, const ExplainOptions& options) {
  std::vector<FunctionView> chosen;
  for (FunctionView& view : viewsOf(dump)) {
    if (options.function.empty() ? std::ssize(chosen) < options.top
                                 : isNamed(view.function, options.function))
      chosen.push_back(std::move(view));
  }
  if (chosen.empty() && !options.function.empty())
    throw std::runtime_error{fmt::format("no function named {} has become hot", options.function)};
  return chosen;
}

// Names and source text must not reach the terminal as control codes.
void printLine(int indent, std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  fmt::print("{:{}}{}\n", "", indent, text);
}

std::vector<std::string> shortened(std::vector<std::string> items, size_t limit) {
  if (items.size() <= limit) return items;
  const size_t others = items.size() - (limit - 1);
  items.resize(limit - 1);
  items.push_back(fmt::format("and {} more", others));
  return items;
}

void printSection(const char* heading, const std::vector<std::string>& lines) {
  if (!lines.empty()) printLine(2, heading);
  for (const std::string& line : lines) printLine(4, line);
}

std::string describe(const dump::Time& time) {
  const std::pair<uint64_t, const char*> parts[] = {{time.compiled, "in compiled code"},
                                                    {time.engine, "in the engine"},
                                                    {time.builtins, "in built-ins"},
                                                    {time.compiling, "compiling"}};
  std::vector<std::string> words;
  for (const auto& [part, name] : parts) {
    if (part > 0) words.push_back(percent(part, time.total()) + " " + name);
  }
  return fmt::format("{} ms: {}", time.total(), fmt::join(words, ", "));
}

void printFunction(const FunctionView& view, const dump::Dump& dump, bool inFull) {
  const dump::Function& function = view.function;
  fmt::print("\n");
  printLine(0, fmt::format("{}  {}:{}", function.name, function.file, function.line));
  if (function.time.total() > 0)
    printLine(2, percent(function.time.total(), dump.time.total()) + " of the time, " +
                     describe(function.time));
  if (view.translations.empty()) printLine(2, whyUncompiled(view));
  std::vector<std::string> regions, calls, causes, guards;
  for (const dump::Translation* translation : view.translations)
    regions.push_back(titleOf(*translation) + ": " + sizeOf(*translation));
  for (const CallNote& call : view.calls) calls.push_back(call.text);
  for (const dump::Remark& remark : function.remarks)
    (remark.kind == "guard" ? guards : causes).push_back(textOf(remark));
  if (!view.inlinedInto.empty())
    printLine(2,
              fmt::format(
                  "Inlined into {}",
                  fmt::join(shortened(view.inlinedInto, inFull ? SIZE_MAX : kBriefCallers), ", ")));
  printSection("What costs speed", causes);
  printSection("Guards that fail", guards);
  printSection("Calls", shortened(calls, inFull ? SIZE_MAX : kBriefCalls));
  printSection("Regions", regions);
}

void printText(const dump::Dump& dump, const std::vector<FunctionView>& chosen, bool inFull) {
  if (dump.time.total() > 0) printLine(0, "Processor time " + describe(dump.time));
  if (!dump.inspected)
    printLine(0, "Set tusk.inspect=1 to see times, changes of type and inlining.");
  if (std::ranges::any_of(dump.caches, &dump::Cache::full))
    printLine(0, "The code cache is full, so nothing more is compiled; raise tusk.cache_size.");
  if (dump.translations.empty()) printLine(0, "Nothing has run often enough to be compiled.");
  for (const FunctionView& view : chosen) printFunction(view, dump, inFull);
}

Json toJson(const dump::Time& time) {
  return Json::object({{"compiled", time.compiled},
                       {"engine", time.engine},
                       {"builtins", time.builtins},
                       {"compiling", time.compiling}});
}

Json toJson(const FunctionView& view, const dump::Dump& dump) {
  std::vector<Json> regions, calls, remarks;
  for (const dump::Translation* region : view.translations) {
    regions.push_back(Json::object({{"kind", region->kind},
                                    {"entry", region->entry},
                                    {"line", region->start.line},
                                    {"version", region->version},
                                    {"replaced", region->replaced},
                                    {"bytes", uint64_t{region->hotBytes} + region->coldBytes},
                                    {"guards", region->guards},
                                    {"failedGuards", region->failedGuards}}));
  }
  for (const auto& [inlining, text] : view.calls) {
    calls.push_back(Json::object({{"callee", dump.functions[inlining.callee].name},
                                  {"file", dump.functions[inlining.call.function].file},
                                  {"line", inlining.call.line},
                                  {"inlined", inlining.refusal.empty()},
                                  {"reason", Json::textOrNull(inlining.refusal)}}));
  }
  for (const dump::Remark& remark : view.function.remarks) {
    remarks.push_back(Json::object({{"kind", remark.kind},
                                    {"line", remark.line},
                                    {"count", remark.count},
                                    {"text", remark.text}}));
  }
  return Json::object({{"name", view.function.name},
                       {"file", view.function.file},
                       {"line", view.function.line},
                       {"milliseconds", toJson(view.function.time)},
                       {"remarks", remarks},
                       {"calls", calls},
                       {"inlinedInto", view.inlinedInto},
                       {"regions", regions}});
}

int explain(const ExplainOptions& options) {
  const dump::Dump dump = options.subject.inspect();
  const std::vector<FunctionView> chosen = choose(dump, options);
  if (!options.json) {
    printText(dump, chosen, !options.function.empty());
    return kSuccess;
  }
  std::vector<Json> functions;
  for (const FunctionView& view : chosen) functions.push_back(toJson(view, dump));
  Json::object({{"milliseconds", toJson(dump.time)}, {"functions", functions}}).print();
  return kSuccess;
}

}  // namespace

void addExplain(Command& tusk) {
  Command& command = tusk.subcommand(
      "explain", "Say what was compiled in the hot functions, and what slows them down");
  const auto options = std::make_shared<ExplainOptions>();
  options->subject.addOptionsTo(command);
  command.optionalOperand("FUNCTION", options->function, "Explain only this function or method");
  command.remainder("ARGS", options->subject.program.arguments, "The script's arguments, after --");
  command.option("--top", options->top, "How many functions to explain (10)");
  command.flag("--json", options->json, "Print the result as JSON");
  command.onRun([options] { return explain(*options); });
}

}  // namespace tusk::cli
