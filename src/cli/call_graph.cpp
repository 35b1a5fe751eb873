#include "cli/call_graph.h"

#include "cli/inspection.h"

namespace tusk::cli {
namespace {

const char* labelOfActivity(const dump::Sample& sample) {
  if (sample.activity == dump::Activity::Collector) return "{cycle collector}";
  if (sample.activity == dump::Activity::Parsing) return "{PHP's compiler}";
  if (sample.activity == dump::Activity::Compiling) return "{Tusk's compiler}";
  return sample.frame == dump::kNone ? "{start and end of requests}" : nullptr;
}

}  // namespace

std::vector<CallNode> callGraphOf(const dump::Dump& dump) {
  std::vector<CallNode> nodes{{.label = "all"}};
  const auto calleeOf = [&](int32_t caller, int32_t function, const std::string& label) {
    const auto [found, isNew] = nodes[caller].callees.try_emplace({function, label}, nodes.size());
    const int32_t callee = found->second;
    if (isNew) nodes.push_back({caller, function, label});
    return callee;
  };
  std::vector<int32_t> nodeOfFrame;
  const auto nodeAt = [&](int32_t frame) { return frame != dump::kNone ? nodeOfFrame[frame] : 0; };
  for (const dump::Frame& frame : dump.frames)
    nodeOfFrame.push_back(calleeOf(nodeAt(frame.caller), frame.function, labelOf(dump, frame)));

  std::vector<uint64_t> withinFrame(dump.frames.size());
  for (const dump::Sample& sample : dump.samples) {
    // The frame of Tusk's compiler is the function that it compiles, and no caller.
    const int32_t frame = sample.activity != dump::Activity::Compiling ? sample.frame : dump::kNone;
    int32_t node = nodeAt(frame);
    if (const char* label = labelOfActivity(sample)) node = calleeOf(node, dump::kNone, label);
    nodes[node].own += sample.milliseconds;
    if (frame != dump::kNone) withinFrame[frame] += sample.milliseconds;
  }
  for (size_t index = dump.frames.size(); index-- > 0;) {
    const dump::Frame& frame = dump.frames[index];
    if (frame.inlined) nodes[nodeOfFrame[index]].inlined += withinFrame[index];
    if (frame.caller != dump::kNone) withinFrame[frame.caller] += withinFrame[index];
  }
  for (size_t index = nodes.size(); index-- > 0;) {
    CallNode& node = nodes[index];
    node.total += node.own;
    if (node.caller != dump::kNone) nodes[node.caller].total += node.total;
  }
  return nodes;
}

}  // namespace tusk::cli
