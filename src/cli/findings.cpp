#include "cli/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/inspection.h"

namespace tusk::cli {
namespace {

using advice::Advice;
using dump::Activity;
using dump::Frame;
using dump::kNone;

constexpr uint64_t kLeastPercent = 1;
// A few samples prove nothing.
constexpr uint64_t kLeastMilliseconds = 10;
// A cause with one part in this many of its line's time stands for the line's lesser work too.
constexpr uint64_t kLeadingShare = 3;
constexpr int kRecursionLevels = 2;
constexpr size_t kNamedCallers = 4;
constexpr size_t kCallerLimit = 64;

using Place = std::pair<uint32_t, uint32_t>;  // A function and a line.

// Time, by the frame that it is charged to.
struct Cost {
  void add(const Frame* frame, uint64_t spent) {
    byFrame[frame] += spent;
    total += spent;
  }
  void add(const Cost& other) {
    for (const auto& [frame, spent] : other.byFrame) add(frame, spent);
  }
  const Frame& heaviest() const {
    return *std::ranges::max_element(byFrame, {}, [](auto& each) { return each.second; })->first;
  }

  std::map<const Frame*, uint64_t> byFrame;
  uint64_t total = 0;
};

struct Cause {
  Advice advice;
  Cost cost = {};
};

struct LineCosts {
  std::map<std::string, Cause> causes;  // By what they say.
  Cost plain;
};

class Finder {
 public:
  explicit Finder(const dump::Dump& dump) : dump_{dump} {}

  std::vector<Finding> find() {
    for (const dump::Sample& sample : dump_.samples) charge(sample);
    for (auto& [place, costs] : lines_) addLine(place, costs);
    for (const auto& [function, cost] : interpreted_) addInterpreted(function, cost);
    if (collector_) addCollector();
    std::ranges::stable_sort(findings_, std::greater{}, &Finding::milliseconds);
    return std::move(findings_);
  }

 private:
  static Place placeOf(const Frame& frame) { return {frame.function, frame.line}; }

  const Frame* callerOf(const Frame& frame) const {
    return frame.caller != kNone ? &dump_.frames[frame.caller] : nullptr;
  }

  // The one that the line itself calls.
  const std::string* builtinOf(const dump::Sample& sample) const {
    const std::string* name = nullptr;
    for (const Frame* frame = &dump_.frames[sample.frame]; frame->function == kNone;
         frame = callerOf(*frame))
      name = &frame->name;
    return name;
  }

  void chargeTo(const Frame& frame, const Advice& advice, uint64_t spent) {
    lines_[placeOf(frame)]
        .causes.try_emplace(advice.what, advice)
        .first->second.cost.add(&frame, spent);
  }

  // A constructor's end lets go of the new object, which is a part of what `new` costs.
  const Frame* culpritOf(const dump::Sample& sample) const {
    const Frame* frame = dump::phpFrameAt(dump_, sample.frame);
    if (frame == nullptr || sample.opcode != "RETURN" || sample.activity == Activity::Interpreter ||
        !lowercase(dump_.functions[frame->function].name).ends_with("::__construct"))
      return frame;
    const Frame* caller = dump::phpFrameAt(dump_, frame->caller);
    return caller != nullptr ? caller : frame;
  }

  void charge(const dump::Sample& sample) {
    const Frame* frame = culpritOf(sample);
    if (frame == nullptr || sample.activity == Activity::Compiling) return;
    const uint64_t spent = sample.milliseconds;
    const dump::Function& function = dump_.functions[frame->function];
    const std::string* builtin = builtinOf(sample);
    const std::optional<Advice> operation = advice::onOperation(sample);
    if (sample.activity == Activity::Collector && (!builtin || *builtin != "gc_collect_cycles")) {
      if (!collector_) collector_.emplace(*operation);
      return collector_->cost.add(frame, spent);
    }
    if (builtin != nullptr) return chargeTo(*frame, advice::onBuiltin(*builtin), spent);
    const Frame* caller = dump::phpFrameAt(dump_, frame->caller);
    if (const auto magic = advice::onMagicMethod(function); magic && caller != nullptr)
      return chargeTo(*caller, *magic, spent);
    if (operation) return chargeTo(*frame, *operation, spent);
    const bool isNeverCompiled =
        function.obstacle != dump::Obstacle::None && function.time.compiled == 0;
    if (sample.activity == Activity::Interpreter || isNeverCompiled)
      return interpreted_[frame->function].add(frame, spent);
    if (isRecursive(*frame)) return chargeTo(*caller, advice::onRecursion(), spent);
    lines_[placeOf(*frame)].plain.add(frame, spent);
  }

  std::vector<const Frame*> callersOf(const Frame& frame) const {
    std::vector<const Frame*> callers;
    for (const Frame* caller = callerOf(frame); caller != nullptr && callers.size() < kCallerLimit;
         caller = callerOf(*caller)) {
      const Frame& callee = callers.empty() ? frame : *callers.back();
      if (caller->function != callee.function || caller->name != callee.name)
        callers.push_back(caller);
    }
    return callers;
  }

  // Whether it is some levels down in a function that calls itself.
  bool isRecursive(const Frame& frame) const {
    const Frame* each = &frame;
    for (int level = 0; level < kRecursionLevels; ++level) {
      each = callerOf(*each);
      if (each == nullptr || each->function != frame.function) return false;
    }
    return true;
  }

  bool isWorthTelling(const Cost& cost) const {
    return cost.total >= kLeastMilliseconds &&
           100 * cost.total >= kLeastPercent * dump_.time.total();
  }

  void add(Place place, const Advice& advice, const Cost& cost) {
    if (isWorthTelling(cost))
      findings_.push_back(
          {place.first, place.second, cost.total, advice, callersOf(cost.heaviest())});
  }

  Advice adviceOnPlainWork(Place place) const {
    for (const dump::Remark& remark : dump_.functions[place.first].remarks) {
      if (remark.line != place.second) continue;
      if (const std::optional<Advice> known = advice::onRemark(remark)) return *known;
    }
    return advice::onPlainWork();
  }

  // Hands the cost to the line's leading cause, unless that is small beside it.
  static bool foldInto(std::map<std::string, Cause>& causes, const Cost& cost) {
    const auto leading = std::ranges::max_element(
        causes, {}, [](const auto& each) { return each.second.cost.total; });
    if (leading == causes.end() || (kLeadingShare - 1) * leading->second.cost.total < cost.total)
      return false;
    leading->second.cost.add(cost);
    return true;
  }

  static auto findCause(LineCosts& costs, std::string_view cause) {
    return std::ranges::find_if(
        costs.causes, [&](const auto& each) { return each.second.advice.cause == cause; });
  }

  void addLine(Place place, LineCosts& costs) {
    const auto none = costs.causes.end();
    // The engine looks for a property before it calls the magic method.
    if (const auto property = findCause(costs, "property"), magic = findCause(costs, "magic");
        property != none && magic != none) {
      magic->second.cost.add(property->second.cost);
      costs.causes.erase(property);
    }
    // What a built-in or a copy has made must be freed again.
    if (const auto found = findCause(costs, "memory"); found != none) {
      auto memory = costs.causes.extract(found);
      if (!foldInto(costs.causes, memory.mapped().cost)) costs.causes.insert(std::move(memory));
    }
    if (!foldInto(costs.causes, costs.plain)) add(place, adviceOnPlainWork(place), costs.plain);
    for (const auto& [what, cause] : costs.causes) add(place, cause.advice, cause.cost);
  }

  // That is spread over the function's lines, and has one cause.
  void addInterpreted(uint32_t index, const Cost& cost) {
    const dump::Function& function = dump_.functions[index];
    if (const std::optional<Advice> obstacle = advice::onObstacle(function))
      return add({index, function.line}, *obstacle, cost);
    const auto worst = std::ranges::max_element(function.remarks, {}, &dump::Remark::count);
    if (worst != function.remarks.end() && worst->kind == "guard") {
      if (const std::optional<Advice> guard = advice::onRemark(*worst))
        return add({index, worst->line}, *guard, cost);
    }
    add({index, function.line}, advice::onWarmUp(), cost);
  }

  // Whichever line fills the collector's buffer starts it, so its runs are one finding.
  void addCollector() {
    std::map<Place, Cost> byPlace;
    for (const auto& [frame, spent] : collector_->cost.byFrame)
      byPlace[placeOf(*frame)].add(frame, spent);
    auto [place, cost] =
        *std::ranges::max_element(byPlace, {}, [](const auto& each) { return each.second.total; });
    cost.total = collector_->cost.total;
    add(place, collector_->advice, cost);
  }

  const dump::Dump& dump_;
  std::map<Place, LineCosts> lines_;
  std::map<uint32_t, Cost> interpreted_;
  std::optional<Cause> collector_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> findingsOf(const dump::Dump& dump) { return Finder{dump}.find(); }

std::string_view sourceOf(const dump::Dump& dump, const Finding& finding) {
  const std::vector<dump::SourceLine>& lines = dump.functions[finding.function].source;
  const auto found = std::ranges::find(lines, finding.line, &dump::SourceLine::number);
  return found != lines.end() ? trim(found->text) : "";
}

std::string describeCallers(const dump::Dump& dump, const Finding& finding) {
  std::string text;
  for (size_t count = 0; const Frame* caller : finding.callers) {
    if (count++ == kNamedCallers) return text + ", and so on";
    if (!text.empty()) text += ", from ";
    if (caller->function == kNone) {
      text += labelOf(dump, *caller);
    } else {
      const dump::Function& function = dump.functions[caller->function];
      text += fmt::format("{} ({}:{})", function.name, fileNameOf(function), caller->line);
    }
  }
  return text;
}

}  // namespace tusk::cli
