#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/findings.h"
#include "cli/inspection.h"
#include "cli/json.h"
#include "cli/subject.h"

namespace tusk::cli {
namespace {

// Unless one function is asked for, its lists are cut to these lengths.
constexpr size_t kBriefCalls = 8;
constexpr size_t kBriefCallers = 3;

struct ExplainOptions {
  Subject subject;
  std::string function;
  int top = 10;
  bool compiler = false;
  bool json = false;
};

// What is to be shown.
struct Explanation {
  const Inspection& inspection;
  std::vector<Finding> findings;
  std::vector<FunctionView> functions;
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

Explanation choose(const Inspection& inspection, const ExplainOptions& options) {
  const dump::Dump& dump = inspection.dump;
  const auto isWanted = [&](const dump::Function& function, const auto& chosen) {
    return options.function.empty() ? std::ssize(chosen) < options.top
                                    : isNamed(function, options.function);
  };
  Explanation chosen{inspection, {}, {}};
  for (Finding& finding : findingsOf(dump)) {
    if (isWanted(dump.functions[finding.function], chosen.findings))
      chosen.findings.push_back(std::move(finding));
  }
  for (FunctionView& view : viewsOf(dump)) {
    if (isWanted(view.function, chosen.functions)) chosen.functions.push_back(std::move(view));
  }
  if (chosen.functions.empty() && !options.function.empty())
    throw std::runtime_error{fmt::format("no function named {} has become hot", options.function)};
  return chosen;
}

void printLine(int indent, const std::string& text) {
  fmt::print("{:{}}{}\n", "", indent, printable(text));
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
  std::vector<std::string> words;
  for (const TimeShare& share : sharesOf(time)) {
    if (share.milliseconds > 0)
      words.push_back(percent(share.milliseconds, time.total()) + " " + share.words);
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
  if (const std::string why = whyUncompiled(dump, view); !why.empty()) printLine(2, why);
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
  printSection("Types and classes", causes);
  printSection("Guards that fail", guards);
  printSection("Calls", shortened(calls, inFull ? SIZE_MAX : kBriefCalls));
  printSection("Regions", regions);
}

void printFindings(const dump::Dump& dump, const std::vector<Finding>& findings) {
  constexpr int kIndent = 6;
  for (const Finding& finding : findings) {
    const dump::Function& function = dump.functions[finding.function];
    fmt::print("\n");
    printLine(0, fmt::format("{:>4}  {}  {}:{}", percent(finding.milliseconds, dump.time.total()),
                             function.name, function.file, finding.line));
    if (const std::string_view source = sourceOf(dump, finding); !source.empty())
      printLine(kIndent, fmt::format("| {}", source));
    printLine(kIndent, finding.advice.what);
    printLine(kIndent, fmt::format("Try: {}", finding.advice.remedy));
    if (!finding.callers.empty())
      printLine(kIndent, "Called from " + describeCallers(dump, finding));
  }
}

void printHottest(const dump::Dump& dump, const std::vector<FunctionView>& views) {
  fmt::print("\nFunctions, by the time of their own lines\n");
  for (const FunctionView& view : views) {
    const dump::Function& function = view.function;
    if (function.time.total() == 0) break;
    printLine(0, fmt::format("{:>4}  {}  {}:{}", percent(function.time.total(), dump.time.total()),
                             function.name, function.file, function.line));
  }
  fmt::print("\nFor what Tusk has compiled, name a function or add --compiler.\n");
}

void printText(const Explanation& chosen, const ExplainOptions& options) {
  const auto& [dump, notices] = chosen.inspection;
  const bool inFull = !options.function.empty();
  for (const std::string& notice : notices) printLine(0, notice);
  if (dump.time.total() > 0) printLine(0, "Processor time " + describe(dump.time));
  const bool hasSampledCode = std::ranges::any_of(dump.samples, [&](const dump::Sample& sample) {
    return dump::phpFrameAt(chosen.inspection.dump, sample.frame) != nullptr;
  });
  if (!options.compiler) printFindings(dump, chosen.findings);
  if (options.compiler || inFull || !hasSampledCode) {
    for (const FunctionView& view : chosen.functions) printFunction(view, dump, inFull);
    return;
  }
  if (chosen.findings.empty()) fmt::print("\nNo line takes enough time to be worth a change.\n");
  printHottest(dump, chosen.functions);
}

Json toJson(const dump::Time& time) {
  return Json::object({{"compiled", time.compiled},
                       {"engine", time.engine},
                       {"builtins", time.builtins},
                       {"compiling", time.compiling}});
}

Json toJson(const Finding& finding, const dump::Dump& dump) {
  std::vector<Json> callers;
  for (const dump::Frame* caller : finding.callers) {
    const dump::Function* code =
        caller->function != dump::kNone ? &dump.functions[caller->function] : nullptr;
    callers.push_back(Json::object({{"name", code != nullptr ? code->name : caller->name},
                                    {"file", code != nullptr ? Json(code->file) : Json()},
                                    {"line", code != nullptr ? Json(caller->line) : Json()}}));
  }
  const dump::Function& function = dump.functions[finding.function];
  return Json::object({{"function", function.name},
                       {"file", function.file},
                       {"line", finding.line},
                       {"source", std::string{sourceOf(dump, finding)}},
                       {"milliseconds", finding.milliseconds},
                       {"cause", finding.advice.cause},
                       {"text", finding.advice.what},
                       {"remedy", std::string{finding.advice.remedy}},
                       {"callers", callers}});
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
                       {"whyUncompiled", Json::textOrNull(whyUncompiled(dump, view))},
                       {"remarks", remarks},
                       {"calls", calls},
                       {"inlinedInto", view.inlinedInto},
                       {"regions", regions}});
}

void printJson(const Explanation& chosen) {
  const auto& [dump, notices] = chosen.inspection;
  std::vector<Json> findings, functions;
  for (const Finding& finding : chosen.findings) findings.push_back(toJson(finding, dump));
  for (const FunctionView& view : chosen.functions) functions.push_back(toJson(view, dump));
  Json::object({{"notices", notices},
                {"milliseconds", toJson(dump.time)},
                {"findings", findings},
                {"functions", functions}})
      .print();
}

int explain(ExplainOptions options) {
  // A site has no script, so its first word is the function.
  if (options.subject.isSite() && options.function.empty() &&
      !fileExists(options.subject.program.script))
    std::swap(options.function, options.subject.program.script);
  const Inspection inspection = options.subject.inspect();
  const Explanation chosen = choose(inspection, options);
  options.json ? printJson(chosen) : printText(chosen, options);
  return kSuccess;
}

}  // namespace

void addExplain(Command& tusk) {
  Command& command = tusk.subcommand(
      "explain", "Say which lines of a script or a site take the time, and what to try");
  const auto options = std::make_shared<ExplainOptions>();
  options->subject.addOptionsTo(command);
  command.optionalOperand("FUNCTION", options->function, "Explain only this function or method");
  command.remainder("ARGS", options->subject.program.arguments, "The script's arguments, after --");
  command.option("--top", options->top, "How many findings and functions to show (10)");
  command.flag("--compiler", options->compiler,
               "Show what Tusk has compiled, inlined and guarded, in place of the findings");
  command.flag("--json", options->json, "Print the result as JSON");
  command.onRun([options] { return explain(*options); });
}

}  // namespace tusk::cli
