#include "insight/announce.h"

#include <fmt/format.h>

#include "insight/thread.h"
#include "zend/oplines.h"

namespace tusk::insight {
namespace {

constexpr const char* kStubsName = "tusk_stubs";

void tellPerf(const symbols::Symbol& symbol) {
  if (server.tools.perfMap) symbols::addToPerfMap(symbol);
  if (server.tools.jitdump) symbols::addToJitdump(symbol);
}

std::string symbolOf(const zend_op_array& code) {
  const std::string name = "php::" + zend::nameOf(code);
  return name.ends_with('}') ? fmt::format("{}@{}", name, ZSTR_VAL(code.filename)) : name;
}

void announce(const Translation& translation, View& known) {
  const std::string name = symbolOf(*translation.record->code);
  for (const std::span<const uint8_t> area : {translation.hot, translation.cold}) {
    if (area.empty()) continue;
    const symbols::Symbol symbol{name, area};
    tellPerf(symbol);
    if (!server.tools.gdb) continue;
    const bool isHot = area.data() == translation.hot.data();
    known.gdbEntries.emplace_back(symbol,
                                  backend::findStackDepths(area, translation.frameBytes, isHot));
  }
}

}  // namespace

bool isAnnouncing() { return server.tools.perfMap || server.tools.jitdump || server.tools.gdb; }

void announceStubs(const cache::CodeCache& cache) {
  View& view = viewOf(cache);
  if (server.tools.gdb)
    view.stubEntry.emplace(symbols::GdbEntry::forStubs({kStubsName, view.stubs}));
}

void announceNewCode(profile::Viewer viewer, bool withShared) {
  const std::lock_guard guard{server.announcing};
  const auto isVisible = [&](const FunctionRecord* record) { return viewer.maySee(*record); };
  for (View* known : {&server.shared, &thisThread->uncached}) {
    const Database& database = *known->database;
    const bool isNewProcess = std::exchange(known->announcer, getpid()) != getpid();
    if (isNewProcess) tellPerf({kStubsName, known->stubs});
    if (const uint32_t epoch = database.epoch;
        std::exchange(known->epoch, epoch) != epoch || isNewProcess) {
      known->newestAnnounced = nullptr;
      known->gdbEntries.clear();
    }
    if (database.cache.isShared() && !withShared) continue;
    for (const Translation* translation : database.translations(known->newestAnnounced)) {
      if (std::ranges::all_of(translation->contents(), isVisible)) announce(*translation, *known);
      known->newestAnnounced = translation;
    }
  }
}

}  // namespace tusk::insight
