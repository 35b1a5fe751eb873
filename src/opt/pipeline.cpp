#include "opt/pipeline.h"

#include "ir/cfg.h"
#include "opt/passes.h"

namespace tusk::opt {
namespace {

enum class Pass {
  Simplify,
  Threading,
  Gvn,
  Loads,
  Escapes,
  Stores,
  Refcounts,
  Licm,
  Ranges,
  Dce,
  Layout
};

constexpr std::string_view kPassNames[] = {"simplify", "threading", "gvn",       "loads",
                                           "escapes",  "stores",    "refcounts", "licm",
                                           "ranges",   "dce",       "layout"};

class Pipeline {
 public:
  Pipeline(ir::Unit& unit, const PipelineOptions& options) : unit_{unit}, options_{options} {}

  void runCheapPasses() {
    dropHoistExits();
    lowerAllocations(unit_);
    run(Pass::Simplify, simplifyUnit);
    finish();
  }

  void runAllPasses() {
    run(Pass::Simplify, simplifyUnit);
    // Unused parameters would keep jumps from being threaded, and unused loads crowd out others.
    run(Pass::Dce, removeDeadCode);
    threadControl();
    removeRedundancy();
    run(Pass::Simplify, simplifyUnit);
    bool changed = false;
    run(Pass::Escapes, [&](ir::Unit& unit) { changed = sinkAllocations(unit); });
    lowerAllocations(unit_);
    // Each release that this cancels no longer hides the heap from the passes below.
    run(Pass::Refcounts, [&](ir::Unit& unit) {
      changed |= pairRefcounts(unit);
      removeRootChecks(unit);
    });
    run(Pass::Licm,
        [&](ir::Unit& unit) { changed |= hoistInvariants(unit, options_.hoistGuards); });
    dropHoistExits();
    run(Pass::Gvn, [&](ir::Unit& unit) { changed |= reuseCalls(unit); });
    if (changed) removeRedundancy();
    threadControl();
    run(Pass::Ranges, applyRanges);
    run(Pass::Simplify, simplifyUnit);
    run(Pass::Stores, eliminateStores);
    finish();
  }

 private:
  bool isEnabled(Pass pass) const {
    return (options_.disabledPasses >> static_cast<int>(pass) & 1) == 0;
  }

  template <typename Function>
  void run(Pass pass, Function function) {
    if (!isEnabled(pass)) return;
    function(unit_);
    if (options_.afterPass) options_.afterPass(kPassNames[static_cast<int>(pass)], unit_);
  }

  void threadControl() {
    bool changed = false;
    run(Pass::Threading, [&](ir::Unit& unit) {
      changed = splitGuards(unit);
      changed |= threadJumps(unit);
    });
    if (changed) run(Pass::Simplify, simplifyUnit);
  }

  // Load elimination numbers values as it goes, so one sweep does both.
  void removeRedundancy() {
    if (!isEnabled(Pass::Loads)) return run(Pass::Gvn, numberValues);
    run(Pass::Loads, [&](ir::Unit& unit) { eliminateLoads(unit, isEnabled(Pass::Gvn)); });
  }

  void dropHoistExits() {
    for (ir::Block* block : unit_.blocks) block->hoistExit = nullptr;
  }

  void finish() {
    if (options_.full) run(Pass::Dce, removeDeadCode);
    bool changed = false;
    run(Pass::Simplify, [&](ir::Unit& unit) { changed = unboxDoubles(unit); });
    if (changed || !options_.full) run(Pass::Dce, removeDeadCode);
    if (!isEnabled(Pass::Layout)) ir::removeUnreachableBlocks(unit_);
    run(Pass::Layout, layOutBlocks);
  }

  ir::Unit& unit_;
  const PipelineOptions& options_;
};

}  // namespace

std::span<const std::string_view> passNames() { return kPassNames; }

void optimize(ir::Unit& unit, const PipelineOptions& options) {
  ir::removeUnreachableBlocks(unit);
  Pipeline pipeline{unit, options};
  if (options.full) {
    pipeline.runAllPasses();
  } else {
    pipeline.runCheapPasses();
  }
}

}  // namespace tusk::opt
