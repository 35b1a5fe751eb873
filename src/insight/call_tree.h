#pragma once

#include "dump/activity.h"
#include "insight/database.h"

namespace tusk::insight {

// A function that a sample has met. It has copies of its names, since it may have no record, may be
// freed before the dump, or may belong to a forked child.
struct SampledFunction {
  bool isBuiltin() const { return file.empty(); }

  std::string_view name;
  std::string_view file = {};
  zend::Origin origin = 0;
  uint32_t firstLine = 0;
  uint32_t lastLine = 0;
  uint32_t oplines = 0;
  mutable cache::Racy<dump::Obstacle> obstacle = {};  // At the latest sample.
};

// The sampled stacks of all workers and their forked children, with their common callers stored
// once. Adding needs no lease, and is safe in a signal handler. It gives null if there is no room.
class CallTree {
 public:
  // A frame, or else, without a function, what the innermost frame was doing.
  struct Node {
    bool operator==(const Node&) const = default;

    const Node* caller;
    uint64_t owner;  // A server's zend::requestIdentity().
    const SampledFunction* function = nullptr;
    uint32_t line = 0;
    bool isInlined = false;
    dump::Activity activity = {};
    uint8_t opcode = ZEND_NOP;
  };
  struct Count {
    const Node* node;
    uint64_t milliseconds;
  };

  // Made with the first sample, and lost when the database forgets.
  static CallTree* of(Database& database);

  const SampledFunction* find(uint64_t key) const;
  const SampledFunction* add(uint64_t key, const SampledFunction& function);
  const Node* add(const Node& node, uint64_t milliseconds = 0);

  // Whether it has as many stacks as a dump can bear.
  bool isCrowded() const;
  std::vector<Count> counts() const;

 private:
  static constexpr size_t kBuckets = 1 << 15;

  struct FunctionEntry {
    const FunctionEntry* next;
    uint64_t key;
    SampledFunction function;
  };
  struct NodeEntry {
    NodeEntry* next;
    Node node;
    std::atomic<uint64_t> milliseconds;
  };

  std::optional<std::string_view> copyOf(std::string_view text);

  Database* database_;
  std::atomic<uint32_t> nodeCount_;
  std::atomic<const FunctionEntry*> functions_[kBuckets];
  std::atomic<NodeEntry*> nodes_[kBuckets];
};

}  // namespace tusk::insight
