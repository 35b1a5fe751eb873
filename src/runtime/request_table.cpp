#include "runtime/request_table.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>

namespace tusk::runtime {
namespace {

void** words = nullptr;
ClassCacheEntry* entries = nullptr;

std::array<ClassCacheEntry*, 8192> passingEntries;
size_t passingCount = 0;

void forgetPassingEntries() {
  for (ClassCacheEntry* entry : std::span{passingEntries}.first(passingCount)) entry->ce = nullptr;
  passingCount = 0;
}

size_t hashOf(const Key& key) {
  size_t hash = 0;
  for (const void* part : {key.what, key.first, key.second, key.third}) {
    hash = (hash + reinterpret_cast<uintptr_t>(part)) * 0x9e3779b97f4a7c15;
  }
  return hash >> 32;
}

}  // namespace

std::optional<uint32_t> KeyNumbers::numberOf(const Key& key, cache::CodeCache& cache) {
  if (buckets_ == nullptr) buckets_ = cache.allocate<Node*>(kBuckets);
  if (buckets_ == nullptr) return std::nullopt;
  Node*& head = buckets_[hashOf(key) % kBuckets];
  for (const Node* node = head; node != nullptr; node = node->next) {
    if (node->key == key) return node->number;
  }
  Node* node = count_ < kLimit ? cache.allocate<Node>() : nullptr;
  if (node == nullptr) return std::nullopt;
  *node = {key, head, (cache.isShared() ? 0 : kLimit) + count_++};
  std::atomic_thread_fence(std::memory_order_release);
  head = node;
  return node->number;
}

void mapRequestTables(cache::AddressSpace& space) {
  constexpr auto kPrivate = cache::AddressSpace::Sharing::Private;
  words = reinterpret_cast<void**>(space.map(kRequestTableBytes, kPrivate, false).data());
  entries = reinterpret_cast<ClassCacheEntry*>(space.map(kClassCacheBytes, kPrivate, false).data());
}

void** requestWord(uint32_t number) { return words + number; }

ClassCacheEntry* classCache() { return entries; }

void remember(ClassCacheEntry& entry, zend::Class ce, zend::Class scope, uintptr_t answer,
              bool lasting) {
  const auto address = reinterpret_cast<uintptr_t>(ce);
  const size_t question = (&entry - entries - address / 8) % (2 * size_t{KeyNumbers::kLimit});
  if (!lasting || question >= KeyNumbers::kLimit || !zend::isPermanent(ce) ||
      (scope != nullptr && !zend::isPermanent(scope))) {
    if (passingCount == passingEntries.size()) forgetPassingEntries();
    passingEntries[passingCount++] = &entry;
  }
  entry = {ce, answer, scope, 0};
}

void clearRequestTables(uint32_t sharedWords, uint32_t privateWords) {
  std::fill_n(words, sharedWords, nullptr);
  std::fill_n(words + KeyNumbers::kLimit, privateWords, nullptr);
  forgetPassingEntries();
}

void clearAllRequestTables() {
  madvise(static_cast<void*>(words), kRequestTableBytes, MADV_DONTNEED);
  madvise(entries, kClassCacheBytes, MADV_DONTNEED);
  passingCount = 0;
}

}  // namespace tusk::runtime
