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

bool holds(std::span<const uint8_t> range, const void* address) {
  return address >= range.data() && address < range.data() + range.size();
}

Translation::Position positionOfPlace(const Translation& translation, uint32_t index) {
  const Place& place = translation.details->places[index];
  return {translation.functions[place.function], place.opline, place.caller};
}

struct Notes {
  Notes(cache::AddressSpace& space, cache::Sharing sharing)
      : room{space, kNoteBytes, sharing, cache::Room::Contents::Data},
        area{room, cache::Access::Writable} {}

  cache::Room room;
  cache::Area area;
};

}  // namespace

std::optional<size_t> Translation::offsetOf(const void* address) const {
  const auto* byte = static_cast<const uint8_t*>(address);
  if (holds(hot, address)) return byte - hot.data();
  if (holds(cold, address)) return hot.size() + (byte - cold.data());
  return std::nullopt;
}

std::pair<const FunctionRecord*, uint32_t> Translation::positionAt(size_t offset) const {
  const auto after = std::ranges::upper_bound(marks, offset, {}, &SourceMark::offset);
  if (after == marks.begin()) return {record, start};
  return {functions[after[-1].function], uint32_t{after[-1].opline}};
}

Translation::Position Translation::innermostAt(size_t offset) const {
  if (details != nullptr && !details->places.empty()) {
    const auto after =
        std::ranges::upper_bound(details->placeMarks, offset, {}, &PlaceMark::offset);
    if (after != details->placeMarks.begin()) return positionOfPlace(*this, after[-1].place);
  }
  const auto [function, opline] = positionAt(offset);
  return {function, opline};
}

std::optional<Translation::Position> Translation::callerOf(const Position& inlined) const {
  if (inlined.caller == Place::kNone) return std::nullopt;
  return positionOfPlace(*this, inlined.caller);
}

const Translation* Database::translationAt(const void* address) const {
  const Translation* each = newest;
  while (each != nullptr && !each->offsetOf(address) && !holds(each->data, address))
    each = each->older;
  return each;
}

uint64_t Database::count(const Event::Key& key) {
  Bucket* buckets = buckets_;
  if (buckets == nullptr) {
    Bucket* made = allocate<Bucket>(bucketCount());
    if (made == nullptr) return 0;
    if (buckets_.compare_exchange_strong(buckets, made)) buckets = made;
  }
  Bucket& bucket = buckets[hashOf(key) & (bucketCount() - 1)];
  for (const Event* event = bucket; event != nullptr; event = event->next) {
    if (event->key == key) return ++event->count;
  }
  auto* event = allocate<Event>();
  if (event == nullptr) return 0;
  *event = {bucket, key, 1, eventCount_++};
  while (!bucket.compare_exchange_weak(event->next, event)) {
  }
  return 1;
}

std::vector<const Event*> Database::events() const {
  std::vector<const Event*> all;
  const Bucket* buckets = buckets_;
  for (const Bucket& bucket : std::span{buckets, buckets != nullptr ? bucketCount() : 0}) {
    for (const Event* event = bucket; event != nullptr; event = event->next) all.push_back(event);
  }
  std::ranges::sort(all, {}, &Event::serial);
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
  callTree = nullptr;
  ++epoch;
  // Shared notes stay: another worker's sampler may be writing to them.
  if (isInspecting() && !cache.isShared()) notes_->clear();
}

Database* createDatabase(cache::CodeCache& cache, bool inspect,
                         std::vector<cache::AddressSpace>& spaces) {
  cache::Area* notes = nullptr;
  if (inspect) {
    const auto sharing = cache.isShared() ? cache::Sharing::WithForks : cache::Sharing::Private;
    cache::AddressSpace& space = spaces.emplace_back(
        nullptr, cache::roundUp(sizeof(Notes), cache::pageSize()) +
                     cache::Room::addressesFor(kNoteBytes, sharing, cache::Room::Contents::Data));
    void* memory = space.map(sizeof(Notes), sharing, cache::Access::Writable).data();
    notes = &(new (memory) Notes{space, sharing})->area;
  }
  return new (cache.allocate<Database>()) Database{cache, notes};
}

}  // namespace tusk::insight
