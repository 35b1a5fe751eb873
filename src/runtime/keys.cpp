#include "runtime/keys.h"

#include <algorithm>

namespace tusk::runtime {
namespace {

size_t hashOf(const Key& key) {
  const Key::Head& head = key.head();
  size_t hash = std::hash<std::string_view>{}(key.names()) + head.number;
  for (const void* part : {head.purpose, head.subjects[0], head.subjects[1]})
    hash = (hash + reinterpret_cast<uintptr_t>(part)) * 0x9e3779b97f4a7c15;
  return hash >> 32;
}

uint32_t firstNumberOf(const cache::CodeCache& cache) {
  return cache.isShared() ? 0 : KeyNumbers::kLimit;
}

}  // namespace

const KeyNumbers::Node* KeyNumbers::find(const Key& key) const {
  const Node* node = buckets_ != nullptr ? buckets_[hashOf(key) % kBuckets].get() : nullptr;
  while (node != nullptr && (node->head != key.head() || node->names != key.names()))
    node = node->next;
  return node;
}

bool KeyNumbers::add(const Key& key, cache::CodeCache& cache) {
  if (buckets_ == nullptr) buckets_ = cache.allocate<Bucket>(kBuckets);
  Node* node = cache.allocate<Node>();
  char* names = cache.allocate<char>(key.names().size());
  if (buckets_ == nullptr || node == nullptr || names == nullptr) return false;
  Bucket& first = buckets_[hashOf(key) % kBuckets];
  *node = {key.head(),
           {names, key.names().copy(names, key.names().size())},
           first,
           firstNumberOf(cache) + count_};
  ++count_;
  first = node;
  return true;
}

std::optional<uint32_t> KeyNumbers::Draft::numberOf(const Key& key) {
  if (const Node* node = numbers_.find(key)) return node->number;
  const auto index = static_cast<uint32_t>(std::ranges::find(added_, key) - added_.begin());
  if (numbers_.count_ + index >= kLimit) {
    numbers_.wereRefused_ = true;
    return std::nullopt;
  }
  if (index == added_.size()) added_.push_back(key);
  return firstNumberOf(cache_) + numbers_.count_ + index;
}

bool KeyNumbers::Draft::commit() {
  return std::ranges::all_of(added_, [&](const Key& key) { return numbers_.add(key, cache_); });
}

}  // namespace tusk::runtime
