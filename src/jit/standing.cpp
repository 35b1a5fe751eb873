#include "jit/standing.h"

#include "jit/opcache_hold.h"
#include "jit/restart.h"
#include "jit/retire.h"
#include "jit/selection.h"
#include "runtime/native_stack.h"
#include "zend/builtins.h"

namespace tusk::jit {
namespace {

// Whoever stored such a script has noticed any restart before it.
bool isStoredAndNotPreloaded(const zend_op_array* script) {
  const profile::FunctionRecord* record = script != nullptr ? profile::recordOf(*script) : nullptr;
  return record != nullptr && record->cache->isShared() && !record->isPreloaded;
}

// Takes out of use the code that this request must not run. False if another worker is compiling.
bool retireWhatIsDue() {
  const std::vector<const zend_function*>& changed = standing().pool->changedBuiltins;
  const bool hasNewDispute = !std::ranges::all_of(changed, zend::isDisputed);
  if (!hasNewDispute && !hasUnappliedExclusions()) return true;
  Store& store = *server.shared;
  const Lease lease{store.cache->lease, std::try_to_lock};
  if (!lease) return false;
  if (hasNewDispute) {
    withdrawAll(store, lease);
    std::ranges::for_each(changed, zend::dispute);
  }
  if (hasUnappliedExclusions()) applyExclusions(store, lease);
  return true;
}

void join(const zend_op_array* script) {
  if (!standing().pool->mayJoin || mayLoseOpcache()) {
    standing().standsAside = true;
  } else if (isStoredAndNotPreloaded(script) || noticeRestart()) {
    standing().hasJoined = enterSharedCache() && retireWhatIsDue();
    standing().standsAside = !standing().hasJoined;
  } else {
    // Without opcache, a request meets no shared code but what is preloaded. The file cache,
    // though, hands out what is in shared memory as soon as opcache has restarted.
    standing().standsAside = server.shared->newestPreloaded != nullptr ||
                             (standing().pool->usesFileCache && server.settings.opcacheSize != 0);
  }
}

}  // namespace

void noticeScript(const zend_op_array* script) {
  if (standing().pool == nullptr) return;
  // Opcache hands out scripts without a lock. This orders their records before all that follows.
  std::ignore = server.shared->newestRecord.load();
  if (!standing().hasScript) runtime::measureNativeStack();
  // Opcache counts a request only from the first file that it could hold.
  const bool isServedLate =
      !standing().hasJoined && !standing().standsAside && isStoredAndNotPreloaded(script);
  if (!std::exchange(standing().hasScript, true) || isServedLate) {
    join(script);
    reconsiderStanding();
  }
  catchUpWithRestarts();
}

void reconsiderStanding() {
  standing().runsCompiledCode = standing().hasScript && !standing().standsAside &&
                                standing().pool->reason.empty() && !server.controls->isDisabled;
  runtime::allowCompiledCode(standing().runsCompiledCode);
}

}  // namespace tusk::jit
