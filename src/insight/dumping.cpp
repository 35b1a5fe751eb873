#include "insight/dumping.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <sstream>

#include "insight/compilation.h"
#include "insight/listing.h"
#include "insight/obstacle.h"
#include "insight/remarks.h"
#include "insight/sample_dumping.h"
#include "zend/oplines.h"
#include "zend/patch_release.h"

namespace tusk::insight {
namespace {

// Listings are most of a dump, so only the hottest functions get them.
constexpr size_t kListedFunctions = 50;
constexpr size_t kListedCodeBytes = 100'000;
// Of a larger translation, only some lines get their instructions.
constexpr size_t kWhollyListedBytes = 50'000;
constexpr size_t kListedLines = 40;

const char* entryOf(const Translation& translation) {
  constexpr const char* kEntries[] = {"function", "loop", "resume"};
  return translation.site != nullptr ? kEntries[static_cast<int>(translation.site->kind)]
                                     : "tracelet";
}

dump::Cache usageOf(const cache::CodeCache& cache) {
  const auto usage = [](const char* name, const cache::Area& area) {
    return dump::Area{name, area.used(), area.capacity()};
  };
  return {
      cache.isShared() ? "shared" : "private",
      cache.isFull(),
      {usage("hot code", cache.hot), usage("cold code", cache.cold), usage("exit data", cache.data),
       usage("profiles", cache.metadata), usage("function records", cache.records)}};
}

class Dumper {
 public:
  explicit Dumper(profile::Viewer& viewer) : viewer_{viewer} {}
  dump::Dump take(bool withShared) {
    dump_.tuskVersion = TUSK_VERSION;
    dump_.phpVersion = zend::runningVersion();
    dump_.inspected = isInspecting();
    dump_.exitStatus = server.servesRequests ? 0 : EG(exit_status);
    for (const PhaseTotal& phase : phaseTotals())
      dump_.phases.push_back(
          {std::string{phase.name}, 1e-9 * static_cast<double>(phase.nanoseconds)});
    for (const Database* database : databases()) {
      if (database == nullptr) continue;
      dump_.caches.push_back(usageOf(database->cache));
      if (database->cache.isShared() && !withShared) continue;
      for (const Translation* translation : database->translations())
        addTranslation(*translation, *database);
      for (const Event* event : database->events()) addEvent(*event);
    }
    for (uint32_t function = 0; function < functions_.size(); ++function) {
      const Source& source = functions_[function];
      if (source.record->code != nullptr)
        dump_.functions[function].remarks = remarksOn(*source.record, source.events, viewer_);
    }
    sampled_ = addSamples(dump_, viewer_);
    addListings();
    return std::move(dump_);
  }

 private:
  struct Source {
    const FunctionRecord* record;
    std::vector<const Event*> events = {};
  };

  // A function's index, and a line's number.
  using Line = std::pair<uint32_t, uint32_t>;

  // Nothing is left to hide of a function that has been freed.
  bool isHidden(const FunctionRecord& record) {
    const bool hidden = record.code != nullptr && !viewer_.maySee(record);
    hasHiddenAny_ |= hidden;
    return hidden;
  }

  // Code has the default values of the classes that it makes, and a tracelet does not say which.
  bool mayListCode(const Translation& translation) {
    if (translation.site == nullptr) return !hasHiddenAny_;
    return std::ranges::all_of(translation.contents(), [&](const FunctionRecord* record) {
      return record->code == nullptr || viewer_.maySeeAllTargetsOf(*record);
    });
  }

  uint32_t indexOf(const FunctionRecord& record) {
    const auto [found, isNew] = indexes_.try_emplace(&record, functions_.size());
    if (isNew) {
      functions_.push_back({&record});
      dump::Function& function = dump_.functions.emplace_back("{freed}");
      if (const zend_op_array* code = record.code) {
        function = {zend::nameOf(*code), ZSTR_VAL(code->filename), code->line_start, code->last,
                    obstacleOf(*code, &record)};
      }
    }
    return found->second;
  }

  dump::Position positionOf(const FunctionRecord& record, uint32_t opline) {
    const bool isKnown = record.code != nullptr && opline < record.code->last;
    return {indexOf(record), opline, isKnown ? record.oplines[opline].lineno : 0};
  }

  dump::Position positionAt(const Translation& translation, size_t offset) {
    const auto [record, opline] = translation.positionAt(offset);
    return positionOf(*record, opline);
  }

  void addTranslation(const Translation& translation, const Database& database) {
    if (translation.record->code == nullptr ||
        std::ranges::any_of(translation.contents(), [&](auto* each) { return isHidden(*each); }))
      return;
    const size_t index = translations_.size();
    translations_.push_back(&translation);
    versions_[{translation.site, translation.version}] = index;

    dump::Translation& made = dump_.translations.emplace_back();
    made.kind = translation.site != nullptr ? "optimized" : "live";
    made.entry = entryOf(translation);
    made.start = positionOf(*translation.record, translation.start);
    made.version = translation.version;
    made.hotBytes = translation.hot.size();
    made.coldBytes = translation.cold.size();
    made.guards = translation.guards;
    const auto [latest, isFirst] = latest_.try_emplace(translation.site, index);
    if (!isFirst && translation.site != nullptr)
      dump_.translations[std::exchange(latest->second, index)].replaced = true;
    if (translation.details != nullptr) addDetails(translation, database, made);
  }

  void addDetails(const Translation& translation, const Database& database,
                  dump::Translation& made) {
    const Details& details = *translation.details;
    for (const PhaseTotal* phase = database.phases;
         const uint32_t time : details.phaseMicroseconds) {
      if (time > 0) made.phases.push_back({std::string{phase->name}, time / 1e6});
      ++phase;
    }
    for (const InlineRecord& call : details.inlining) {
      if (isHidden(*translation.functions[call.callee])) continue;
      made.inlining.push_back({positionOf(*translation.functions[call.caller], call.opline),
                               indexOf(*translation.functions[call.callee]),
                               call.refusal != nullptr ? call.refusal : ""});
    }
  }

  void addEvent(const Event& event) {
    const FunctionRecord& record = *event.key.record;
    if (record.code == nullptr || isHidden(record)) return;
    const uint32_t function = indexOf(record);
    functions_[function].events.push_back(&event);
    const auto failed = versions_.find({event.key.address, event.key.number});
    if (event.key.kind == Event::Kind::GuardFailed && failed != versions_.end())
      dump_.translations[failed->second].failedGuards += event.count;
  }

  // Those with most time, and then the first.
  std::set<Line> linesToList(const Translation& translation) {
    std::map<Line, uint64_t> times;
    for (const SourceMark& mark : translation.marks) {
      const dump::Position at = positionOf(*translation.functions[mark.function], mark.opline);
      times[{at.function, at.line}];
    }
    for (const dump::Sample& sample : dump_.samples) {
      const dump::Frame* frame = dump::phpFrameAt(dump_, sample.frame);
      const auto found =
          frame != nullptr ? times.find({frame->function, frame->line}) : times.end();
      if (found != times.end()) found->second += sample.milliseconds;
    }
    std::vector<std::pair<Line, uint64_t>> ranked{times.begin(), times.end()};
    std::ranges::stable_sort(ranked, std::greater{}, [](const auto& each) { return each.second; });
    const auto lines = ranked | std::views::take(kListedLines) | std::views::keys;
    return {lines.begin(), lines.end()};
  }

  void addBlocks(const Translation& translation, dump::Translation& made) {
    for (const BlockRecord& kept : translation.details->blocks) {
      dump::Block& block = made.blocks.emplace_back(kept.id, kept.weight, kept.cold);
      block.successors.assign(kept.successors.begin(), kept.successors.end());
      // The notes may have had no room for the text.
      if (kept.text.empty()) continue;
      for (const SourceMark& mark : kept.instructions) {
        const std::span<const char> rest = kept.text.subspan(mark.offset);
        block.code.push_back({positionOf(*translation.functions[mark.function], mark.opline),
                              {rest.begin(), std::ranges::find(rest, '\n')}});
      }
    }
  }

  void keepSomeLines(const Translation& translation, dump::Translation& made) {
    const std::set<Line> lines = linesToList(translation);
    const auto isLeftOut = [&](const dump::Instruction& instruction) {
      return !lines.contains({instruction.origin.function, instruction.origin.line});
    };
    made.abridged = true;
    std::erase_if(made.machineCode, isLeftOut);
    for (dump::Block& block : made.blocks) {
      std::erase_if(block.code, isLeftOut);
      block.successors.clear();
    }
    std::erase_if(made.blocks, [](const dump::Block& block) { return block.code.empty(); });
  }

  void addCode(const Translation& translation, dump::Translation& made) {
    if (!mayListCode(translation)) return;
    if (translation.details != nullptr) addBlocks(translation, made);
    made.hotAddress = reinterpret_cast<uintptr_t>(translation.hot.data());
    for (size_t offset = 0;
         const std::span<const uint8_t> area : {translation.hot, translation.cold}) {
      std::istringstream text{backend::disassemble(area, area.data())};
      for (std::string line; std::getline(text, line);) {
        const uintptr_t address = std::stoull(line, nullptr, 16);
        made.machineCode.push_back(
            {positionAt(translation, offset + address - reinterpret_cast<uintptr_t>(area.data())),
             line});
      }
      offset += area.size();
    }
    if (made.hotBytes + made.coldBytes > kWhollyListedBytes) keepSomeLines(translation, made);
  }

  // All lines of a function. Top-level code has other code between its own.
  void addSource(uint32_t index, Listings& listings) {
    dump::Function& function = dump_.functions[index];
    const zend_op_array* code =
        index < functions_.size() ? functions_[index].record->code : nullptr;
    const auto sampled = sampled_.find(index);
    if (code == nullptr && sampled == sampled_.end()) return;
    std::set<uint32_t> numbers;
    for (const dump::Frame& frame : dump_.frames) {
      if (frame.function == static_cast<int32_t>(index)) numbers.insert(frame.line);
    }
    const uint32_t lastLine = code != nullptr ? code->line_end : sampled->second->lastLine;
    for (uint32_t number = function.line; function.name != "{main}" && number <= lastLine; ++number)
      numbers.insert(number);
    function.source = listings.linesOf(function.file, code, numbers);
  }

  void addListings() {
    std::vector<uint32_t> ranking = dump::rankFunctions(dump_);
    ranking.resize(std::min(ranking.size(), kListedFunctions));
    std::set<uint32_t> listed{ranking.begin(), ranking.end()};
    size_t room = kListedCodeBytes;
    for (const uint32_t function : ranking) {
      for (size_t index = 0; index < translations_.size(); ++index) {
        dump::Translation& made = dump_.translations[index];
        if (made.replaced || made.start.function != function || room == 0) continue;
        room -= std::min<size_t>(room, made.hotBytes + made.coldBytes);
        addCode(*translations_[index], made);
        for (const dump::Inlining& call : made.inlining) {
          if (call.refusal.empty()) listed.insert(call.callee);
        }
      }
    }
    Listings listings;
    for (const uint32_t function : listed) addSource(function, listings);
    dump::addUpSamples(dump_);
  }

  profile::Viewer& viewer_;
  bool hasHiddenAny_ = false;
  dump::Dump dump_;
  // These two go with the dump's translations, and its functions that have a record.
  std::vector<Source> functions_;
  std::vector<const Translation*> translations_;
  std::map<const FunctionRecord*, uint32_t> indexes_;
  std::map<uint32_t, const SampledFunction*> sampled_;
  std::map<std::pair<const void*, uint32_t>, size_t> versions_;
  std::map<const profile::Site*, size_t> latest_;
};

}  // namespace

dump::Dump makeDump(profile::Viewer viewer, bool withShared) {
  return Dumper{viewer}.take(withShared);
}

}  // namespace tusk::insight
