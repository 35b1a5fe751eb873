#include <algorithm>
#include <map>

#include "dump/dump.h"

namespace tusk::dump {
namespace {

void add(const Sample& sample, Time& time) {
  const uint64_t spent = sample.milliseconds;
  switch (sample.activity) {
    case Activity::Compiled:
      time.compiled += spent;
      return;
    case Activity::Builtin:
      time.builtins += spent;
      return;
    case Activity::Compiling:
      time.compiling += spent;
      return;
    case Activity::Memory:
    case Activity::ArrayCopy:
      time.memory += spent;
      break;
    case Activity::Collector:
      time.collector += spent;
      break;
    default:
      break;
  }
  time.engine += spent;
}

}  // namespace

const Frame* phpFrameAt(const Dump& dump, int32_t frame) {
  while (frame != kNone && dump.frames[frame].function == kNone) frame = dump.frames[frame].caller;
  return frame != kNone ? &dump.frames[frame] : nullptr;
}

void addUpSamples(Dump& dump) {
  dump.time = {};
  for (Function& function : dump.functions) function.time = {};
  std::vector<std::map<uint32_t, uint64_t>> byLine(dump.functions.size());
  for (const Sample& sample : dump.samples) {
    add(sample, dump.time);
    const Frame* frame = phpFrameAt(dump, sample.frame);
    if (frame == nullptr) continue;
    add(sample, dump.functions[frame->function].time);
    if (sample.activity != Activity::Compiling)
      byLine[frame->function][frame->line] += sample.milliseconds;
  }
  for (size_t index = 0; index < dump.functions.size(); ++index) {
    for (SourceLine& line : dump.functions[index].source)
      line.milliseconds = byLine[index][line.number];
  }
}

}  // namespace tusk::dump
