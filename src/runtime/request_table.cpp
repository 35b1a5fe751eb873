#include "runtime/request_table.h"
#include "runtime/thread.h"

#include <sys/mman.h>

#include <algorithm>

namespace tusk::runtime {
namespace {

void forgetPassingEntries() {
  const size_t count = std::exchange(thisThread->passingCount, 0);
  for (ClassCacheEntry* entry : std::span{tables().passingEntries}.first(count))
    entry->ce = nullptr;
}

}  // namespace

void mapTables(cache::AddressSpace& space) {
  thisThread->tables = reinterpret_cast<Tables*>(
      space.map(kTableBytes, cache::Sharing::Private, cache::Access::Writable).data());
}

void rememberForProcess(ClassCacheEntry& entry, zend::ProcessPointer<const zend_class_entry> ce,
                        zend::ProcessPointer<const zend_class_entry> scope, uintptr_t answer) {
  const auto address = reinterpret_cast<uintptr_t>(ce.get());
  const size_t question =
      (&entry - tables().classes - address / 8) % (2 * size_t{KeyNumbers::kLimit});
  // The numbers of private code's questions start again in each request.
  if (question >= KeyNumbers::kLimit)
    return rememberForRequest(entry, ce.get(), scope.get(), answer);
  entry = {ce.get(), answer, scope.get(), 0};
}

void rememberForRequest(ClassCacheEntry& entry, zend::Class ce, zend::Class scope,
                        uintptr_t answer) {
  Thread& thread = *thisThread;
  if (thread.passingCount == thread.tables->passingEntries.size()) forgetPassingEntries();
  thread.tables->passingEntries[thread.passingCount++] = &entry;
  entry = {ce, answer, scope, 0};
}

void clearRequestTables(uint32_t sharedWords, uint32_t privateWords) {
  void** words = tables().words;
  std::fill_n(words, sharedWords, nullptr);
  std::fill_n(words + KeyNumbers::kLimit, privateWords, nullptr);
  forgetPassingEntries();
  if (std::exchange(thisThread->hasCallees, false)) tables().callees = {};
}

void clearAllRequestTables() {
  const RunState run = tables().run;
  // The kernel refuses this for locked pages.
  if (madvise(&tables(), kTableBytes, MADV_DONTNEED) != 0) tables() = {};
  tables().run = run;
  thisThread->passingCount = 0;
}

}  // namespace tusk::runtime
