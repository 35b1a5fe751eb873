#include "dump/combine.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace tusk::dump {
namespace {

// For each function of `other`, its index in `dump`, which gets those that it lacks.
std::vector<uint32_t> matchFunctions(Dump& dump, const Dump& other) {
  std::map<FunctionKey, uint32_t> indexes;
  for (uint32_t index = 0; const Function& function : dump.functions)
    indexes.try_emplace(keyOf(function), index++);
  std::vector<uint32_t> matches;
  for (const Function& function : other.functions) {
    const auto [found, isNew] = indexes.try_emplace(keyOf(function), dump.functions.size());
    if (isNew) dump.functions.push_back(function);
    matches.push_back(found->second);
  }
  return matches;
}

size_t countTranslations(const Dump& dump, uint32_t function) {
  return std::ranges::count(dump.translations, function,
                            [](const Translation& each) { return each.start.function; });
}

void addRemarks(Function& function, const Function& other) {
  for (const Remark& remark : other.remarks) {
    const auto same = std::ranges::find(function.remarks, remark.text, &Remark::text);
    same == function.remarks.end() ? function.remarks.push_back(remark)
                                   : void(same->count = std::max(same->count, remark.count));
  }
  std::ranges::stable_sort(function.remarks, {}, &Remark::line);
}

// Gives equal stacks one number, also across dumps.
class StackNumbers {
 public:
  using SampleKey = std::tuple<int32_t, Activity, std::string>;

  std::vector<SampleKey> keysOfSamples(const Dump& dump) {
    std::vector<int32_t> stacks;
    const auto stackAt = [&](int32_t frame) { return frame != kNone ? stacks[frame] : kNone; };
    for (const Frame& frame : dump.frames) {
      const FunctionKey function = frame.function != kNone ? keyOf(dump.functions[frame.function])
                                                           : FunctionKey{frame.name, "", 0, 0};
      stacks.push_back(
          numbers_
              .try_emplace({stackAt(frame.caller), function, frame.line, frame.inlined},
                           numbers_.size())
              .first->second);
    }
    std::vector<SampleKey> keys;
    for (const Sample& sample : dump.samples)
      keys.emplace_back(stackAt(sample.frame), sample.activity, sample.opcode);
    return keys;
  }

 private:
  std::map<std::tuple<int32_t, FunctionKey, uint32_t, bool>, int32_t> numbers_;
};

}  // namespace

void addFork(Dump& dump, const Dump& fork) {
  const std::vector<uint32_t> matches = matchFunctions(dump, fork);
  for (uint32_t index = 0; index < matches.size(); ++index) {
    const uint32_t match = matches[index];
    Function& function = dump.functions[match];
    addRemarks(function, fork.functions[index]);
    // Both have what was compiled before the fork, so the longer history stands for both.
    const bool isLonger = countTranslations(fork, index) > countTranslations(dump, match);
    if (function.source.empty() || (isLonger && !fork.functions[index].source.empty()))
      function.source = fork.functions[index].source;
    if (!isLonger) continue;
    std::erase_if(dump.translations,
                  [&](const Translation& each) { return each.start.function == match; });
    for (const Translation& translation : fork.translations) {
      if (translation.start.function != index) continue;
      forEachFunctionIndex(dump.translations.emplace_back(translation),
                           [&](uint32_t& each) { each = matches[each]; });
    }
  }
  for (size_t index = 0; index < std::min(dump.caches.size(), fork.caches.size()); ++index) {
    if (fork.caches[index].full) dump.caches[index] = fork.caches[index];
  }
  addUpSamples(dump);
}

void subtractSamples(Dump& dump, const Dump& earlier) {
  // The cache has started afresh meanwhile, and so have the samples.
  if (dump.time.total() < earlier.time.total()) return;
  StackNumbers numbers;
  std::map<StackNumbers::SampleKey, uint64_t> before;
  for (size_t index = 0; const auto& key : numbers.keysOfSamples(earlier))
    before[key] += earlier.samples[index++].milliseconds;
  for (size_t index = 0; const auto& key : numbers.keysOfSamples(dump)) {
    uint64_t& spent = dump.samples[index++].milliseconds;
    const uint64_t known = std::min(spent, before[key]);
    spent -= known;
    before[key] -= known;
  }
  std::erase_if(dump.samples, [](const Sample& sample) { return sample.milliseconds == 0; });
  addUpSamples(dump);
}

}  // namespace tusk::dump
