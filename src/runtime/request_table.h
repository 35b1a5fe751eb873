#pragma once

#include <cstdint>
#include <optional>

#include <span>
#include "cache/code_cache.h"
#include "zend/classes.h"

// Two tables that are private to a process but lie at the same address in all of them, so that
// shared code can use them. The request table has a word for each name that compiled code looks up,
// and is cleared for each request. The class cache remembers answers about classes.
namespace tusk::runtime {

// What a word or a question stands for.
struct Key {
  const void* what;
  const void* first;
  const void* second = nullptr;
  const void* third = nullptr;

  bool operator==(const Key&) const = default;
};

// Gives equal keys equal numbers. It lives in a code cache, and is changed under that one's lease.
class KeyNumbers {
 public:
  // The shared cache's keys and the private one's each get half of either table.
  static constexpr uint32_t kLimit = 1 << 15;

  // Empty if the numbers or the cache have run out.
  std::optional<uint32_t> numberOf(const Key& key, cache::CodeCache& cache);
  uint32_t count() const { return count_; }
  // Needs no lease.
  template <typename Visit>
  void forEach(Visit visit) const {
    if (buckets_ == nullptr) return;
    for (const Node* node : std::span{buckets_, kBuckets}) {
      for (; node != nullptr; node = node->next) visit(node->key, node->number);
    }
  }

 private:
  struct Node {
    Key key;
    Node* next;
    uint32_t number;
  };
  static constexpr uint32_t kBuckets = 2048;

  Node** buckets_;
  uint32_t count_;
};

struct CacheKeys {
  KeyNumbers words;
  KeyNumbers questions;
};

// The entry for a class and question number q lies at byte (4 * class + 32 * q) modulo the table's
// size. So if it holds the right class it also holds the right question, and that is not stored.
struct ClassCacheEntry {
  zend::Class ce;
  uintptr_t answer;
  zend::Class scope;
  uintptr_t unused;
};
inline constexpr size_t kClassCacheBytes = 2 * size_t{KeyNumbers::kLimit} * sizeof(ClassCacheEntry);
inline constexpr size_t kRequestTableBytes = 2 * size_t{KeyNumbers::kLimit} * sizeof(void*);

void mapRequestTables(cache::AddressSpace& space);
void** requestWord(uint32_t number);
ClassCacheEntry* classCache();

// Fills an entry. Unless it is `lasting`, it is forgotten when the request ends.
void remember(ClassCacheEntry& entry, zend::Class ce, zend::Class scope, uintptr_t answer,
              bool lasting);

void clearRequestTables(uint32_t sharedWords, uint32_t privateWords);
// For when opcache has restarted.
void clearAllRequestTables();

}  // namespace tusk::runtime
