#include "jit/selection.h"

#include <set>

#include "jit/function_pattern.h"
#include "jit/retire.h"
#include "jit/standing.h"

namespace tusk::jit {

using profile::FunctionRecord;

// An excluded function has no record, so the shared store lists its matches.
struct Match {
  const Match* older;
  const zend_op_array* code;
  zend::Origin origin;
  const void* rule;
};

namespace {

// A named function has the same fault in the next release, which lies in another directory.
FunctionPattern patternFor(const AddedExclusion& added) {
  const std::string_view name = added.item.view();
  if (!added.isCrash()) return FunctionPattern::parse(name).value();
  const bool isAnonymous = name.find_first_of("{@") != std::string_view::npos;
  return {std::string{name}, isAnonymous ? added.file.c_str() : ""};
}

void learnAddedExclusions() {
  const uint32_t generation = server.controls->generation;
  if (std::exchange(thisThread->knownGeneration, generation) == generation) return;
  for (const AddedExclusion& added : server.controls->added()) {
    if (added.isComplete && std::ranges::count(thisThread->rules, &added, &Rule::added) == 0)
      thisThread->rules.push_back({added.item.c_str(), patternFor(added), false, &added, &added});
  }
  request().followedFor = nullptr;
}

void followLinks() {
  for (Rule& rule : thisThread->rules) rule.pattern.followLinks();
}

void noteMatch(Rule& rule, const zend_op_array& code, Store& store) {
  if (!store.cache->isShared()) {
    ++rule.privateMatches;
  } else if (auto* match = reinterpret_cast<Match*>(store.cache->records.take(sizeof(Match)))) {
    *match = {store.newestMatch, &code, originFor(code, store), rule.identity};
    while (!store.newestMatch.compare_exchange_weak(match->older, match)) {
    }
  }
}

bool excludeIfMatched(FunctionRecord& record, bool isAddedOnly, const Lease& lease) {
  if (record.code == nullptr || record.isExcluded) return record.isExcluded;
  for (Rule& rule : thisThread->rules) {
    if (rule.isOnly || (isAddedOnly && rule.added == nullptr) ||
        !rule.pattern.matches(*record.code, record.enclosing))
      continue;
    noteMatch(rule, *record.code, storeOf(record));
    if (!record.isExcluded) exclude(record, lease);
  }
  return record.isExcluded;
}

}  // namespace

void startSelection() {
  for (const auto* items : {&server.settings.excluded, &server.settings.only}) {
    for (const std::string& item : *items) {
      if (std::optional<FunctionPattern> pattern = FunctionPattern::parse(item))
        thisThread->rules.push_back(
            {item, std::move(*pattern), items == &server.settings.only, &item});
    }
  }
}

bool isSelected(const zend_op_array& code, const zend_op_array* enclosing, Store& store) {
  learnAddedExclusions();
  if (std::exchange(request().followedFor, code.filename) != code.filename) followLinks();
  bool isExcluded = false;
  bool isWanted = server.settings.only.empty();
  for (Rule& rule : thisThread->rules) {
    if (!rule.pattern.matches(code, enclosing)) continue;
    noteMatch(rule, code, store);
    (rule.isOnly ? isWanted : isExcluded) = true;
  }
  return isWanted && !isExcluded;
}

bool excludeIfMatched(FunctionRecord& record, const Lease& lease) {
  learnAddedExclusions();
  followLinks();
  return excludeIfMatched(record, false, lease);
}

bool addExclusion(std::string_view item) {
  const uint64_t author = zend::requestIdentity();
  for (const AddedExclusion& added : server.controls->added()) {
    if (added.isComplete && !added.isCrash() && added.author == author && added.item.view() == item)
      return true;
  }
  AddedExclusion* added = server.controls->reserve();
  if (added == nullptr) return false;
  added->author = author;
  added->item.assign(item);
  server.controls->publish(*added);
  return true;
}

bool hasUnappliedExclusions() {
  return server.controls->appliedGeneration != server.controls->generation;
}

void applyExclusions(Store& store, const Lease& lease) {
  learnAddedExclusions();
  followLinks();
  for (FunctionRecord* record = store.newestRecord; record != nullptr; record = record->older)
    excludeIfMatched(*record, true, lease);
  if (store.cache->isShared()) server.controls->appliedGeneration = thisThread->knownGeneration;
}

std::vector<MatchCount> countMatches() {
  learnAddedExclusions();
  if (thisThread->rules.empty()) return {};
  profile::Viewer viewer = makeViewer();
  // Opcache stores a method once more for each class of its file that inherits it.
  std::map<const void*, std::set<const zend_op*>> shared;
  const Match* match = hasJoined() ? server.shared->newestMatch.load() : nullptr;
  for (; match != nullptr; match = match->older) {
    if (viewer.maySee(*match->code, match->origin, true))
      shared[match->rule].insert(match->code->opcodes);
  }
  const uint64_t self = zend::requestIdentity();
  std::vector<MatchCount> counts;
  for (const Rule& rule : thisThread->rules) {
    const size_t functions = rule.privateMatches + shared[rule.identity].size();
    if (rule.added == nullptr || (!rule.added->isCrash() && rule.added->author == self))
      counts.push_back({rule.item, rule.isOnly, functions});
  }
  return counts;
}

void forgetPrivateMatches() {
  for (Rule& rule : thisThread->rules) rule.privateMatches = 0;
}

}  // namespace tusk::jit
