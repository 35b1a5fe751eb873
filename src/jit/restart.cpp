#include "jit/restart.h"

#include <mutex>

#include "cache/epoch_locks.h"
#include "insight/database.h"
#include "jit/attach.h"
#include "jit/jump_start.h"
#include "jit/retranslate_all.h"
#include "zend/opcache.h"

namespace tusk::jit {
namespace {

cache::EpochLocks epochLocks;
uint32_t knownEpoch = 0;

struct {
  bool hasScript = false;
  std::optional<bool> isServed;
  bool isOutsider = false;
} checks;

// The holder of the lease may be killed anywhere in these two, and the next one does it all again.
void startAfresh(Store& store) {
  store.draining = true;
  insight::databaseOf(*store.cache).forget();
  forgetSavedNames(store);
  resetPreloaded();
  store.newestRecord = store.newestPreloaded;
  store.cache->records.clear();
  ++store.epoch;
}

void finishDraining(Store& store) {
  if (!store.draining || epochLocks.isAnyHeldBefore(store.epoch)) return;
  for (auto* record = store.newestPreloaded; record != nullptr; record = record->older) {
    for (profile::Site& site : record->sites()) site.code = nullptr;
  }
  store.keys = {};
  forgetRetranslation();
  insight::databaseOf(*store.cache).forget();
  store.cache->clearTranslations();
  store.draining = false;
}

void catchUp() {
  const uint32_t epoch = instance.shared->epoch;
  if (std::exchange(knownEpoch, epoch) != epoch) runtime::clearAllRequestTables();
}

// Whoever stored such a script has noticed any restart before it.
bool isStoredAndNotPreloaded(const zend_op_array* script) {
  return script != nullptr && script->refcount == nullptr &&
         profile::recordOf(*script) > instance.shared->newestPreloaded;
}

}  // namespace

void prepareForRestarts() { epochLocks.open(); }

bool noticeRestart() {
  if (checks.isServed) return *checks.isServed;
  const zend::OpcacheState opcache = zend::askOpcache();
  checks.isServed = opcache.servesRequest;
  Store& store = *instance.shared;
  if (opcache.servesRequest && opcache.restarts != store.opcacheRestarts) {
    // Nobody compiles at this point, so the wait is short.
    const std::lock_guard lease{store.cache->lease};
    if (opcache.restarts != store.opcacheRestarts) {
      startAfresh(store);
      finishDraining(store);
      store.opcacheRestarts = opcache.restarts;
    }
  }
  return opcache.servesRequest;
}

void noticeScript(const zend_op_array* script) {
  if (checks.isOutsider) return;
  const bool isFirst = !std::exchange(checks.hasScript, true);
  if (isFirst && instance.shared->newestPreloaded != nullptr && !isStoredAndNotPreloaded(script) &&
      !noticeRestart()) {
    checks.isOutsider = true;
    epochLocks.hold(instance.shared->epoch);
  }
  catchUp();
}

bool keepsOpcacheFromRestarting() { return checks.hasScript && noticeRestart(); }

bool isOutsider() { return checks.isOutsider; }

void reclaimAfterRestart() {
  Store& store = *instance.shared;
  if (!store.draining) return;
  if (const std::unique_lock lease{store.cache->lease, std::try_to_lock}) finishDraining(store);
}

void forgetRestartChecks() {
  if (checks.isOutsider) epochLocks.release();
  checks = {};
}

}  // namespace tusk::jit
