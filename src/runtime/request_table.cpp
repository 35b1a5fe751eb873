#include "runtime/request_table.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>

namespace tusk::runtime {
namespace {

ClassCacheEntry* entries = nullptr;

std::array<ClassCacheEntry*, 8192> passingEntries;
size_t passingCount = 0;

void forgetPassingEntries() {
  for (ClassCacheEntry* entry : std::span{passingEntries}.first(passingCount)) entry->ce = nullptr;
  passingCount = 0;
}

}  // namespace

void mapRequestTables(cache::AddressSpace& space) {
  const auto map = [&](size_t bytes) {
    return space.map(bytes, cache::Sharing::Private, cache::Access::Writable).data();
  };
  requestTable = reinterpret_cast<RequestTable*>(map(kRequestTableBytes));
  entries = reinterpret_cast<ClassCacheEntry*>(map(kClassCacheBytes));
}

ClassCacheEntry* classCache() { return entries; }

void rememberForProcess(ClassCacheEntry& entry, zend::ProcessPointer<const zend_class_entry> ce,
                        zend::ProcessPointer<const zend_class_entry> scope, uintptr_t answer) {
  const auto address = reinterpret_cast<uintptr_t>(ce.get());
  const size_t question = (&entry - entries - address / 8) % (2 * size_t{KeyNumbers::kLimit});
  // The numbers of private code's questions start again in each request.
  if (question >= KeyNumbers::kLimit)
    return rememberForRequest(entry, ce.get(), scope.get(), answer);
  entry = {ce.get(), answer, scope.get(), 0};
}

void rememberForRequest(ClassCacheEntry& entry, zend::Class ce, zend::Class scope,
                        uintptr_t answer) {
  if (passingCount == passingEntries.size()) forgetPassingEntries();
  passingEntries[passingCount++] = &entry;
  entry = {ce, answer, scope, 0};
}

void clearRequestTables(uint32_t sharedWords, uint32_t privateWords) {
  void** words = requestTable->words;
  std::fill_n(words, sharedWords, nullptr);
  std::fill_n(words + KeyNumbers::kLimit, privateWords, nullptr);
  forgetPassingEntries();
}

void clearAllRequestTables() {
  const RunState run = requestTable->run;
  madvise(requestTable, kRequestTableBytes, MADV_DONTNEED);
  requestTable->run = run;
  madvise(entries, kClassCacheBytes, MADV_DONTNEED);
  passingCount = 0;
}

}  // namespace tusk::runtime
