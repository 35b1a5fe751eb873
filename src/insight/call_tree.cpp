#include "insight/call_tree.h"

#include "ir/hash_index.h"

namespace tusk::insight {
namespace {

constexpr uint32_t kCrowd = 100'000;

uint64_t hashOfNode(const CallTree::Node& node) {
  const uint64_t place = ir::mixHash(reinterpret_cast<uintptr_t>(node.function), node.line);
  return ir::mixHash(ir::mixHash(place, node.opcode), reinterpret_cast<uintptr_t>(node.caller));
}

// Two workers may add the same at once. Readers take the two as one.
template <typename Entry>
void push(std::atomic<Entry*>& bucket, std::remove_const_t<Entry>* entry) {
  entry->next = bucket;
  while (!bucket.compare_exchange_weak(entry->next, entry)) {
  }
}

}  // namespace

CallTree* CallTree::of(Database& database) {
  CallTree* known = database.callTree;
  if (known != nullptr) return known;
  auto* made = database.allocate<CallTree>();
  if (made == nullptr) return nullptr;
  made->database_ = &database;
  return database.callTree.compare_exchange_strong(known, made) ? made : known;
}

const SampledFunction* CallTree::find(uint64_t key) const {
  const FunctionEntry* entry = functions_[key % kBuckets];
  while (entry != nullptr && entry->key != key) entry = entry->next;
  return entry != nullptr ? &entry->function : nullptr;
}

std::optional<std::string_view> CallTree::copyOf(std::string_view text) {
  char* copy = database_->allocate<char>(text.size() + 1);
  if (copy == nullptr) return std::nullopt;
  return std::string_view{copy, text.copy(copy, text.size())};
}

const SampledFunction* CallTree::add(uint64_t key, const SampledFunction& function) {
  if (const SampledFunction* known = find(key)) return known;
  auto* entry = database_->allocate<FunctionEntry>();
  const auto name = copyOf(function.name);
  const auto file = copyOf(function.file);
  if (entry == nullptr || !name || !file) return nullptr;
  *entry = {nullptr, key, function};
  entry->function.name = *name;
  entry->function.file = *file;
  push(functions_[key % kBuckets], entry);
  return &entry->function;
}

const CallTree::Node* CallTree::add(const Node& node, uint64_t milliseconds) {
  std::atomic<NodeEntry*>& bucket = nodes_[hashOfNode(node) % kBuckets];
  NodeEntry* entry = bucket;
  while (entry != nullptr && entry->node != node) entry = entry->next;
  if (entry == nullptr) {
    entry = database_->allocate<NodeEntry>();
    if (entry == nullptr) return nullptr;
    entry->node = node;
    push(bucket, entry);
    ++nodeCount_;
  }
  if (milliseconds > 0) entry->milliseconds += milliseconds;
  return &entry->node;
}

bool CallTree::isCrowded() const { return nodeCount_ > kCrowd; }

std::vector<CallTree::Count> CallTree::counts() const {
  std::vector<Count> all;
  for (const std::atomic<NodeEntry*>& bucket : nodes_) {
    for (const NodeEntry* entry = bucket; entry != nullptr; entry = entry->next) {
      if (entry->milliseconds > 0) all.push_back({&entry->node, entry->milliseconds});
    }
  }
  std::ranges::stable_sort(all, std::greater{}, &Count::milliseconds);
  return all;
}

}  // namespace tusk::insight
