#include "jit/jump_start.h"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "jit/saved_names.h"
#include "jit/standing.h"
#include "jit/tiers.h"
#include "profile/conversion.h"
#include "profile/naming.h"
#include "saved_profile/file.h"
#include "saved_profile/merge.h"

namespace tusk::jit {
namespace {

using profile::FunctionRecord;
using profile::Site;
using saved_profile::Target;

// Each wait for missing names is twice as long as the last.
constexpr uint8_t kWaitLimit = 7;
// A site that the earlier process did not need is mostly entered only until its callers have been
// compiled, and have inlined it.
constexpr int32_t kIdleCountdown = 10000;
// Callees past these limits would not be inlined, so a compile needs no profile of them.
constexpr size_t kCalleeDepthLimit = 7;
constexpr size_t kCalleeSizeLimit = 160;

struct Loaded {
  saved_profile::Profile profile;
  SavedNames names{profile};
  // By FunctionRecord::savedNumber, which counts from 1.
  std::vector<const saved_profile::Function*> functions{nullptr};
  std::map<std::string_view, uint32_t> numbers{};
};

// Only the process that has read it frees it, or each worker would copy its pages as it ends.
Loaded* loaded = nullptr;
pid_t loadingProcess = 0;
LoadedProfileStatus status;
bool mayLearnNames = false;

std::string phpVersion() { return fmt::format("{}.{}", PHP_MAJOR_VERSION, PHP_MINOR_VERSION); }

const saved_profile::Function& savedOf(const FunctionRecord& record) {
  return *loaded->functions[record.savedNumber];
}

// Restores a function's profile after those of its callees, so that they can be inlined.
class Restorer {
 public:
  explicit Restorer(bool insists) : insists_{insists} {}

  // False if a name is missing.
  bool restore(FunctionRecord& record) {
    const saved_profile::Function& saved = savedOf(record);
    path_.push_back(&record);
    bool isReady = prepare(record, saved.scopes);
    for (auto op = saved.oplines.begin(); isReady && op != saved.oplines.end(); ++op)
      isReady = prepare(record, op->second.targets);
    path_.pop_back();
    if (isReady && record.profile == nullptr) install(record);
    return isReady;
  }

 private:
  bool prepare(const FunctionRecord& owner, const saved_profile::Targets& targets) {
    return std::ranges::all_of(targets.known, [&](const Target& target) {
      const profile::Target found = loaded->names.find(owner, target);
      if (found.isEmpty()) return insists_;
      if (found == profile::Target::other() || target.kind == Target::Kind::Class ||
          target.kind == Target::Kind::NoScope)
        return true;
      auto* callee = const_cast<FunctionRecord*>(profile::Callee::from(found.bits()).record);
      return callee == nullptr || !isWanted(*callee) || restore(*callee);
    });
  }

  bool isWanted(const FunctionRecord& callee) const {
    // The lease is for one cache.
    return callee.cache == path_.front()->cache && callee.code != nullptr &&
           callee.profile == nullptr && callee.savedNumber != 0 &&
           savedOf(callee).oplines.size() <= kCalleeSizeLimit &&
           path_.size() <= kCalleeDepthLimit && std::ranges::find(path_, &callee) == path_.end();
  }

  static void install(FunctionRecord& record) {
    profile::FunctionProfile* made = makeProfile(record);
    if (made == nullptr) return;
    profile::fillFromSaved(record, *made, savedOf(record), [&](const Target& target) {
      return loaded->names.find(record, target);
    });
    made->isRecording = false;
    record.profile = made;
    ++storeOf(record).totals.restoredProfiles;
  }

  bool insists_;
  std::vector<const FunctionRecord*> path_;
};

}  // namespace

void saveProfile(const std::string& path) {
  if (instance.shared->newestRecord != nullptr && !hasJoined())
    throw saved_profile::Error{"opcache is restarting or is off for this request, or Tusk is busy"};
  profile::Viewer viewer = makeViewer();
  saved_profile::Profile all{phpVersion(), {}};
  for (const Store* store : {instance.shared, instance.uncached}) {
    for (FunctionRecord* record = store->newestRecord; record != nullptr; record = record->older) {
      if (record->profile == nullptr || !viewer.maySee(*record)) continue;
      // Two releases of an application have most of their functions in common.
      merge(all.functions[profile::keyOf(*record->code)], profile::toSaved(*record, viewer));
    }
  }
  saved_profile::writeFile(path, all);
}

void loadProfile(const std::string& path) {
  try {
    if (instance.settings.mode != Settings::Mode::Pgo)
      throw saved_profile::Error{"tusk.mode=live uses no profiles"};
    saved_profile::Profile read = saved_profile::readFile(path);
    saved_profile::requirePhpVersion(read, phpVersion());
    loaded = new Loaded{std::move(read)};
    loadingProcess = getpid();
  } catch (const std::runtime_error& error) {
    status.error = error.what();
    php_log_err(fmt::format("Tusk ignores the profile {}: {}", path, status.error).c_str());
    return;
  }
  for (const auto& [key, function] : loaded->profile.functions) {
    loaded->numbers.emplace_hint(loaded->numbers.end(), key, loaded->functions.size());
    loaded->functions.push_back(&function);
  }
  status.functions = loaded->numbers.size();
}

void unloadProfile() {
  if (instance.settings.isServer && loadingProcess == getpid()) delete loaded;
  loaded = nullptr;
  status = {};
}

const LoadedProfileStatus& loadedProfileStatus() { return status; }

void matchSavedProfile(FunctionRecord& record) {
  if (loaded == nullptr) return;
  const std::string prefix = profile::keyPrefixOf(*record.code);
  auto entry = loaded->numbers.lower_bound(prefix);
  if (entry == loaded->numbers.end() || !entry->first.starts_with(prefix)) return;
  entry = loaded->numbers.find(profile::keyOf(*record.code));
  if (entry == loaded->numbers.end()) return;

  record.savedNumber = entry->second;
  loaded->names.learnCode(entry->first, record);
  mayLearnNames |= record.cache->isShared();
  const auto& savedSites = savedOf(record).sites;
  for (Site& site : record.sites()) {
    const auto saved = savedSites.find(profile::savedKeyOf(site));
    const bool wasOptimized = saved != savedSites.end();
    site.countdown = wasOptimized ? 1
                                  : std::max(site.countdown + instance.settings.optimizeThreshold,
                                             kIdleCountdown);
    site.hoistingFailed = wasOptimized && saved->second.hoistingFailed;
    site.waits = 0;
  }
}

bool waitsForSavedProfile(Site& site) {
  FunctionRecord& record = *site.record;
  if (record.savedNumber == 0 || site.versions > 0 ||
      Restorer{site.waits >= kWaitLimit}.restore(record))
    return false;
  site.countdown = 1 << site.waits++;
  mayLearnNames |= record.cache->isShared();
  return true;
}

bool isFromSavedProfile(const Site& site) {
  return site.record->savedNumber != 0 && site.versions == 1;
}

void learnSavedNames() {
  if (loaded == nullptr) return;
  if (!std::exchange(mayLearnNames, false)) return;
  if (const FunctionRecord* anyShared = instance.shared->newestRecord)
    loaded->names.learnFromRequest(*anyShared);
}

void forgetSavedNames(const Store& store) {
  if (loaded == nullptr) return;
  store.cache->isShared() ? loaded->names.forgetCached() : loaded->names.forgetUncached();
}

}  // namespace tusk::jit
