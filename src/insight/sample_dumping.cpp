#include "insight/sample_dumping.h"

#include "insight/thread.h"
#include "insight/wording.h"

namespace tusk::insight {
namespace {

class SampleDumper {
 public:
  SampleDumper(dump::Dump& dump, profile::Viewer& viewer) : dump_{dump}, viewer_{viewer} {
    for (int32_t index = 0; const dump::Function& function : dump.functions)
      functions_.try_emplace(keyOf(function), index++);
  }

  void add(const CallTree::Count& count) {
    const CallTree::Node& leaf = *count.node;
    if (!maySee(leaf)) return;
    dump_.samples.push_back({frameOf(leaf.caller), leaf.activity,
                             std::string{opcodeName(leaf.opcode)}, count.milliseconds});
  }

  std::map<uint32_t, const SampledFunction*> sampled;

 private:
  // Another pool's stack is shown only if it has PHP code, and opcache has all of that from files
  // that this pool may read.
  bool maySee(const CallTree::Node& leaf) {
    const bool isOwn = !server.servesRequests || leaf.owner == identity_;
    bool hasCode = false;
    for (const CallTree::Node* node = leaf.caller; node != nullptr; node = node->caller) {
      if (node->function->isBuiltin()) continue;
      if (!maySee(*node->function, isOwn)) return false;
      hasCode = true;
    }
    return isOwn || hasCode;
  }

  bool maySee(const SampledFunction& function, bool isOwn) {
    zend::FileAccess& files = viewer_.files;
    if (!server.servesRequests) return files.mayKnowOwn(function.file);
    if (function.origin != 0) return files.mayKnow(function.file, function.origin);
    return isOwn && files.mayKnowOwn(function.file);
  }

  int32_t indexOf(const SampledFunction& function) {
    const dump::Function described{.name = std::string{function.name},
                                   .file = std::string{function.file},
                                   .line = function.firstLine,
                                   .oplines = function.oplines,
                                   .obstacle = function.obstacle};
    const auto [found, isNew] = functions_.try_emplace(keyOf(described), dump_.functions.size());
    if (isNew) dump_.functions.push_back(described);
    // A forked child may have met one that this process has not.
    dump::Obstacle& obstacle = dump_.functions[found->second].obstacle;
    if (obstacle == dump::Obstacle::None) obstacle = described.obstacle;
    sampled[found->second] = &function;
    return found->second;
  }

  int32_t frameOf(const CallTree::Node* node) {
    if (node == nullptr) return dump::kNone;
    if (const auto known = frames_.find(node); known != frames_.end()) return known->second;
    dump::Frame frame{frameOf(node->caller), dump::kNone, node->line, node->isInlined};
    if (node->function->isBuiltin()) {
      frame.name = node->function->name;
    } else {
      frame.function = indexOf(*node->function);
    }
    dump_.frames.push_back(std::move(frame));
    return frames_[node] = static_cast<int32_t>(dump_.frames.size()) - 1;
  }

  dump::Dump& dump_;
  profile::Viewer& viewer_;
  const uint64_t identity_ = zend::requestIdentity();
  std::map<dump::FunctionKey, int32_t> functions_;
  std::map<const CallTree::Node*, int32_t> frames_;
};

}  // namespace

std::map<uint32_t, const SampledFunction*> addSamples(dump::Dump& dump, profile::Viewer& viewer) {
  const CallTree* tree = isInspecting() ? server.shared.database->callTree.load() : nullptr;
  if (tree == nullptr) return {};
  SampleDumper dumper{dump, viewer};
  for (const CallTree::Count& count : tree->counts()) dumper.add(count);
  dump::addUpSamples(dump);
  return std::move(dumper.sampled);
}

}  // namespace tusk::insight
