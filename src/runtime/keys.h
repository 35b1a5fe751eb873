#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cache/code_cache.h"
#include "cache/racy.h"
#include "profile/admitted.h"

// The numbers of the words in the request table, and of the questions in the class cache.
namespace tusk::runtime {

// What a word or a question stands for. It outlives the oplines that asked for it, so it holds
// names by their text, and only pointers that its cache has admitted.
class Key {
 public:
  // The part that has a fixed size.
  struct Head {
    const void* purpose;  // An address within Tusk.
    std::array<const void*, 2> subjects;
    uint32_t number;

    bool operator==(const Head&) const = default;
  };

  explicit Key(const void* purpose) : head_{purpose, {}, 0} {}

  template <typename T>
  Key& about(profile::Admitted<T> subject) {
    head_.subjects.at(subjectCount_++) = subject.get();
    return *this;
  }

  Key& named(std::string_view name) {
    names_.append(name).push_back('\0');
    return *this;
  }

  Key& named(const zend_string* name) { return named(zend::view(name)); }

  Key& numbered(uint32_t number) {
    head_.number = number;
    return *this;
  }

  const Head& head() const { return head_; }
  std::string_view names() const { return names_; }
  bool operator==(const Key&) const = default;

 private:
  Head head_;
  size_t subjectCount_ = 0;
  std::string names_;
};

// Gives equal keys equal numbers. It lives in a code cache, and is changed under that one's lease.
class KeyNumbers {
 public:
  // The shared cache's keys and the private one's each get half of either table.
  static constexpr uint32_t kLimit = 1 << 15;

  // The numbers that one compilation uses. Those of new keys are taken only once it has succeeded.
  class Draft {
   public:
    Draft(KeyNumbers& numbers, cache::CodeCache& cache) : numbers_{numbers}, cache_{cache} {}

    // Empty if the numbers have run out.
    std::optional<uint32_t> numberOf(const Key& key);
    // False if the cache is full.
    bool commit();

   private:
    KeyNumbers& numbers_;
    cache::CodeCache& cache_;
    std::vector<Key> added_;
  };

  uint32_t count() const { return count_; }
  bool haveRunOut() const { return count_ == kLimit || wereRefused_; }

  // Needs no lease.
  template <typename Visit>
  void forEach(Visit visit) const {
    if (buckets_ == nullptr) return;
    for (const Node* node : std::span{buckets_.get(), kBuckets}) {
      for (; node != nullptr; node = node->next) visit(node->head, node->number);
    }
  }

 private:
  struct Node {
    Key::Head head;
    std::string_view names;
    Node* next;
    uint32_t number;
  };

  static constexpr uint32_t kBuckets = 2048;

  const Node* find(const Key& key) const;
  bool add(const Key& key, cache::CodeCache& cache);

  using Bucket = cache::Published<Node*>;

  cache::Published<Bucket*> buckets_;
  cache::Published<uint32_t> count_;
  cache::Racy<bool> wereRefused_;
};

struct CacheKeys {
  bool haveRunOut() const { return words.haveRunOut() || questions.haveRunOut(); }
  KeyNumbers words;
  KeyNumbers questions;
};

}  // namespace tusk::runtime
