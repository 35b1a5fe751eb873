#include "cli/inspection.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/advice/advice.h"

namespace tusk::cli {
namespace {

CallNote noteOn(const dump::Dump& dump, const dump::Inlining& inlining, uint32_t viewed) {
  const std::string& callee = dump.functions[inlining.callee].name;
  std::string place = fmt::format("line {}", inlining.call.line);
  if (inlining.call.function != viewed)
    place += " of " + dump.functions[inlining.call.function].name;
  if (inlining.refusal.empty())
    return {inlining, fmt::format("{} is inlined at {}", callee, place)};
  return {inlining, fmt::format("{} is not inlined at {}: {}", callee, place, inlining.refusal)};
}

// A call is translated several times: in a loop's first round and in its others, and in regions
// that overlap. The newest region speaks for it, and there the copy that is inlined.
void addCalls(const dump::Dump& dump, const dump::Translation& translation, FunctionView& view) {
  const auto keyOf = [](const dump::Inlining& each) {
    return std::tuple{each.call.function, each.call.line, each.callee};
  };
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, const dump::Inlining*> outcomes;
  for (const dump::Inlining& inlining : translation.inlining) {
    const auto [found, isNew] = outcomes.try_emplace(keyOf(inlining), &inlining);
    if (inlining.refusal.empty()) found->second = &inlining;
  }
  std::erase_if(view.calls,
                [&](const CallNote& call) { return outcomes.contains(keyOf(call.inlining)); });
  for (const auto& [key, inlining] : outcomes)
    view.calls.push_back(noteOn(dump, *inlining, view.index));
}

}  // namespace

std::vector<FunctionView> viewsOf(const dump::Dump& dump) {
  std::vector<FunctionView> views;
  for (uint32_t index = 0; const dump::Function& function : dump.functions)
    views.push_back({index++, function});
  for (const dump::Translation& translation : dump.translations) {
    FunctionView& view = views[translation.start.function];
    view.translations.push_back(&translation);
    if (!translation.replaced) addCalls(dump, translation, view);
  }
  for (FunctionView& view : views) {
    std::ranges::stable_partition(
        view.calls, [](const CallNote& call) { return !call.inlining.refusal.empty(); });
    for (const CallNote& call : view.calls) {
      std::vector<std::string>& callers = views[call.inlining.callee].inlinedInto;
      if (call.inlining.refusal.empty() && std::ranges::count(callers, view.function.name) == 0)
        callers.push_back(view.function.name);
    }
  }
  std::vector<FunctionView> ranked;
  for (const uint32_t function : dump::rankFunctions(dump))
    ranked.push_back(std::move(views[function]));
  return ranked;
}

std::vector<TimeShare> sharesOf(const dump::Time& time) {
  const uint64_t rest = time.engine - std::min(time.engine, time.memory + time.collector);
  return {{"compiled", "in compiled code", time.compiled},
          {"engine", "in the engine", rest},
          {"builtins", "in built-ins", time.builtins},
          {"memory", "allocating and freeing", time.memory},
          {"collector", "collecting cycles", time.collector},
          {"compiling", "compiling", time.compiling}};
}

std::string fileNameOf(const dump::Function& function) {
  return function.file.substr(function.file.rfind('/') + 1);
}

std::string labelOf(const dump::Function& function) {
  return function.name.starts_with('{') ? function.name + " in " + fileNameOf(function)
                                        : function.name;
}

std::string labelOf(const dump::Dump& dump, const dump::Frame& frame) {
  if (frame.function != dump::kNone) return labelOf(dump.functions[frame.function]);
  return frame.name.starts_with('{') ? frame.name : frame.name + "()";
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

std::string whyUncompiled(const dump::Dump& dump, const FunctionView& view) {
  if (const auto obstacle = advice::onObstacle(view.function)) return obstacle->what;
  if (!view.translations.empty()) return "";
  if (!view.inlinedInto.empty()) return "It is compiled only as a part of its callers.";
  if (view.function.time.compiled > 0) return "Its compiled code was gone before the dump.";
  // Older dumps do not say which functions this has struck.
  if (std::ranges::any_of(dump.caches, &dump::Cache::full))
    return "It is not compiled, and the code cache is full.";
  return "It has not run often enough to be compiled.";
}

std::string textOf(const dump::Remark& remark) {
  return remark.count > 0 ? fmt::format("{} ({})", remark.text, counted(remark.count, "time"))
                          : remark.text;
}

std::string percent(uint64_t part, uint64_t whole) {
  const double share =
      100.0 * static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1));
  return fmt::format("{:.{}f}%", share, part > 0 && share < 0.95 ? 1 : 0);
}

}  // namespace tusk::cli
