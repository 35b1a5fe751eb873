#include "jit/file_cache.h"

#include "jit/attach.h"
#include "jit/restart.h"
#include "runtime/bindings.h"
#include "zend/opcache.h"
#include "zend/tables.h"

namespace tusk::jit {
namespace {

// Null if the script must stay as it is for now. The next include asks again.
Store* chooseStore(const zend_op_array& script) {
  const PoolVerdict* pool = standing().pool;
  if (pool == nullptr) return nullptr;
  if (zend::isInRequestArena(script.opcodes))
    return pool->reason.empty() ? thisThread->uncached : nullptr;
  // Other workers get a script as soon as it is stored, while its author is still writing it.
  const bool isWritten =
      request().writtenScript == script.opcodes || !server.fileCacheWriters.hasAnyone();
  return pool->mayJoin && isWritten && noticeRestart() ? server.shared : nullptr;
}

// Whoever is killed after this leaves the rest of the script to the interpreter.
bool claim(zend_op_array& script) {
  void* unclaimed = nullptr;
  return std::atomic_ref{script.reserved[server.claimSlot]}.compare_exchange_strong(unclaimed,
                                                                                    &script);
}

}  // namespace

void prepareForFileCache() {
  const Settings& settings = server.settings;
  // A pool may have a file cache that the server lacks.
  if (settings.opcacheSize != 0 && (settings.isServer || zend::namesFileCache()))
    server.fileCacheWriters.open();
}

void holdBack(const zend_op_array& code) {
  runtime::noteFunction(reinterpret_cast<const zend_function&>(code));
  if (code.function_name != nullptr) return;
  request().writtenScript = code.opcodes;
  request().isWriting = request().isWriting || server.fileCacheWriters.enter();
}

void finishWriting() {
  if (std::exchange(request().isWriting, false)) server.fileCacheWriters.leave();
}

void attachIfNew(zend_op_array& script, uint32_t newClasses) {
  if (script.reserved[server.claimSlot] != nullptr) return;
  Store* store = chooseStore(script);
  const std::vector<zend_op_array*> functions = zend::storedFunctionsOf(script);
  // Before the claim, since another worker that sees that runs the script at once.
  for (const zend_op_array* code : functions)
    runtime::noteFunction(reinterpret_cast<const zend_function&>(*code));
  if (store == nullptr || !claim(*functions.front())) return;

  std::unordered_map<const zend_op*, const zend_op_array*> originals;
  const auto shareRecord = [&](zend_op_array& copy) {
    if (const auto original = originals.find(copy.opcodes); original != originals.end())
      copy.reserved[profile::recordSlot] = profile::recordOf(*original->second);
  };
  for (zend_op_array* code : functions) {
    const bool isOriginal = originals.emplace(code->opcodes, code).second;
    isOriginal ? attachWithClosures(*code, *store) : shareRecord(*code);
  }
  // The engine has copied the script, and the classes that it could link at once.
  shareRecord(script);
  zend::forNewest<zend_class_entry>(*CG(class_table), newClasses, [&](const zend_class_entry& ce) {
    zend::forEachMethod(ce, shareRecord);
  });
}

}  // namespace tusk::jit
