#include "insight/announce.h"

#include <fmt/format.h>
#include <optional>

#include "insight/database.h"
#include "zend/oplines.h"

namespace tusk::insight {
namespace {

// How far this process has got in one database.
struct Progress {
  uint32_t epoch = 0;
  const Translation* newest = nullptr;
  std::vector<symbols::GdbEntry> entries = {};
};

symbols::Tools tools;
std::span<const uint8_t> stubCode;
pid_t process = 0;
Progress progress[2];
std::optional<symbols::GdbEntry> stubEntry;

void tellPerf(const symbols::Symbol& symbol) {
  if (tools.perfMap) symbols::addToPerfMap(symbol);
  if (tools.jitdump) symbols::addToJitdump(symbol);
}

std::string symbolOf(const zend_op_array& code) {
  const std::string name = "php::" + zend::nameOf(code);
  return name.ends_with('}') ? fmt::format("{}@{}", name, ZSTR_VAL(code.filename)) : name;
}

void announce(const Translation& translation, Progress& known) {
  const std::string name = symbolOf(*translation.record->code);
  for (const std::span<const uint8_t> area : {translation.hot, translation.cold}) {
    if (area.empty()) continue;
    const symbols::Symbol symbol{name, area};
    tellPerf(symbol);
    if (!tools.gdb) continue;
    const bool isHot = area.data() == translation.hot.data();
    known.entries.emplace_back(symbol,
                               backend::findStackDepths(area, translation.frameBytes, isHot));
  }
}

}  // namespace

void startAnnouncing(symbols::Tools wanted, std::span<const uint8_t> stubs) {
  tools = wanted;
  stubCode = stubs;
  if (tools.gdb) stubEntry.emplace(symbols::GdbEntry::forStubs({"tusk_stubs", stubs}));
}

bool isAnnouncing() { return tools.perfMap || tools.jitdump || tools.gdb; }

void announceNewCode(profile::Viewer viewer, bool withShared) {
  const bool isNewProcess = std::exchange(process, getpid()) != getpid();
  if (isNewProcess) tellPerf({"tusk_stubs", stubCode});
  const auto isVisible = [&](const FunctionRecord* record) { return viewer.maySee(*record); };
  for (const Database* database : databases) {
    Progress& known = progress[database->cache.isShared() ? 0 : 1];
    if (isNewProcess || known.epoch != database->epoch) known = {database->epoch};
    if (database->cache.isShared() && !withShared) continue;
    for (const Translation* translation : database->translations(known.newest)) {
      if (std::ranges::all_of(translation->contents(), isVisible)) announce(*translation, known);
      known.newest = translation;
    }
  }
}

}  // namespace tusk::insight
