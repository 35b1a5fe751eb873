#include "insight/database.h"

#include <algorithm>

namespace tusk::insight {
namespace {

constexpr size_t kNoteBytes = size_t{512} << 20;

size_t hashOf(const Event::Key& key) {
  const uint64_t mixed = reinterpret_cast<uintptr_t>(key.record) +
                         reinterpret_cast<uintptr_t>(key.address) + (uint64_t{key.opline} << 20);
  return mixed * 0x9e3779b97f4a7c15 >> 40;
}

}  // namespace

uint64_t Database::count(const Event::Key& key, uint64_t step) {
  Bucket* buckets = buckets_;
  if (buckets == nullptr) {
    Bucket* made = allocate<Bucket>(bucketCount());
    if (made == nullptr) return 0;
    if (buckets_.compare_exchange_strong(buckets, made)) buckets = made;
  }
  Bucket& bucket = buckets[hashOf(key) & (bucketCount() - 1)];
  for (const Event* event = bucket; event != nullptr; event = event->next) {
    if (event->key == key) return event->count += step;
  }
  auto* event = allocate<Event>();
  if (event == nullptr) return 0;
  *event = {bucket, key, step};
  while (!bucket.compare_exchange_weak(event->next, event)) {
  }
  return step;
}

std::vector<const Event*> Database::events() const {
  std::vector<const Event*> all;
  const Bucket* buckets = buckets_;
  for (const Bucket& bucket : std::span{buckets, buckets != nullptr ? bucketCount() : 0}) {
    for (const Event* event = bucket; event != nullptr; event = event->next) all.push_back(event);
  }
  // The cache hands out its memory from front to back, so this is the order in which they began.
  std::ranges::sort(all);
  return all;
}

std::vector<const Translation*> Database::translations(const Translation* known) const {
  std::vector<const Translation*> all;
  for (const Translation* next = newest; next != nullptr && next != known; next = next->older)
    all.push_back(next);
  std::ranges::reverse(all);
  return all;
}

void Database::forget() {
  newest = nullptr;
  buckets_ = nullptr;
  ++epoch;
  // Shared notes stay: another worker's sampler may be writing to them.
  if (isInspecting() && !cache.isShared()) notes_->clear();
}

void createDatabase(cache::CodeCache& cache, bool inspect) {
  using Sharing = cache::AddressSpace::Sharing;
  cache::Area* notes = nullptr;
  if (inspect) {
    const std::span<uint8_t> memory = cache::AddressSpace{nullptr, kNoteBytes}.map(
        kNoteBytes, cache.isShared() ? Sharing::WithForks : Sharing::Private, false);
    notes = new (memory.data()) cache::Area{memory.subspan(cache::kPageSize)};
  }
  databases[cache.isShared() ? 0 : 1] = new (cache.allocate<Database>()) Database{cache, notes};
}

}  // namespace tusk::insight
