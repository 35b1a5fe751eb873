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

struct LoadedProfile {
  saved_profile::Profile profile;
  SavedNames names{profile};
  // By FunctionRecord::savedNumber, which counts from 1.
  std::vector<const saved_profile::Function*> functions{nullptr};
  std::map<std::string_view, uint32_t> numbers{};
  // Only this one frees it, or each worker would copy its pages as it ends.
  pid_t process = getpid();
};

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

std::string phpVersion() { return fmt::format("{}.{}", PHP_MAJOR_VERSION, PHP_MINOR_VERSION); }

const saved_profile::Function& savedOf(const FunctionRecord& record) {
  return *server.loadedProfile->functions[record.savedNumber];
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
      const profile::Target found = server.loadedProfile->names.find(owner, target);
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
      return server.loadedProfile->names.find(record, target);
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
  if (server.shared->newestRecord != nullptr && !hasJoined())
    throw saved_profile::Error{"opcache is restarting or is off for this request, or Tusk is busy"};
  profile::Viewer viewer = makeViewer();
  saved_profile::Profile all{phpVersion(), {}};
  for (const Store* store : {server.shared, thisThread->uncached}) {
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
    if (server.settings.mode != Settings::Mode::Pgo)
      throw saved_profile::Error{"tusk.mode=live uses no profiles"};
    saved_profile::Profile read = saved_profile::readFile(path);
    saved_profile::requirePhpVersion(read, phpVersion());
    server.loadedProfile = new LoadedProfile{std::move(read)};
  } catch (const std::runtime_error& error) {
    server.loadedStatus.error = error.what();
    php_log_err(
        fmt::format("Tusk ignores the profile {}: {}", path, server.loadedStatus.error).c_str());
    return;
  }
  for (const auto& [key, function] : server.loadedProfile->profile.functions) {
    server.loadedProfile->numbers.emplace_hint(server.loadedProfile->numbers.end(), key,
                                               server.loadedProfile->functions.size());
    server.loadedProfile->functions.push_back(&function);
  }
  server.loadedStatus.functions = server.loadedProfile->numbers.size();
}

void unloadProfile() {
  if (server.loadedProfile != nullptr && server.settings.isServer &&
      server.loadedProfile->process == getpid())
    delete server.loadedProfile;
  server.loadedProfile = nullptr;
}

void matchSavedProfile(FunctionRecord& record) {
  if (server.loadedProfile == nullptr) return;
  const std::string prefix = profile::keyPrefixOf(*record.code);
  auto entry = server.loadedProfile->numbers.lower_bound(prefix);
  if (entry == server.loadedProfile->numbers.end() || !entry->first.starts_with(prefix)) return;
  entry = server.loadedProfile->numbers.find(profile::keyOf(*record.code));
  if (entry == server.loadedProfile->numbers.end()) return;

  record.savedNumber = entry->second;
  server.loadedProfile->names.learnCode(entry->first, record);
  thisThread->mayLearnNames |= record.cache->isShared();
  const auto& savedSites = savedOf(record).sites;
  for (Site& site : record.sites()) {
    const auto saved = savedSites.find(profile::savedKeyOf(site));
    const bool wasOptimized = saved != savedSites.end();
    site.countdown =
        wasOptimized ? 1
                     : std::max(site.countdown + server.settings.optimizeThreshold, kIdleCountdown);
    site.hoistingFailed = wasOptimized && saved->second.hoistingFailed;
    site.waits = 0;
  }
}

bool waitsForSavedProfile(Site& site) {
  FunctionRecord& record = *site.record;
  if (record.savedNumber == 0 || site.versions > 0 ||
      Restorer{site.waits >= kWaitLimit}.restore(record))
    return false;
  site.countdown = 1 << std::min(site.waits.get(), kWaitLimit);
  ++site.waits;
  thisThread->mayLearnNames |= record.cache->isShared();
  return true;
}

bool isFromSavedProfile(const Site& site) {
  return site.record->savedNumber != 0 && site.versions == 1;
}

void learnSavedNames() {
  if (server.loadedProfile == nullptr) return;
  if (!std::exchange(thisThread->mayLearnNames, false)) return;
  if (const FunctionRecord* anyShared = server.shared->newestRecord)
    server.loadedProfile->names.learnFromRequest(*anyShared);
}

void forgetSavedNames(const Store& store) {
  if (server.loadedProfile == nullptr) return;
  store.cache->isShared() ? server.loadedProfile->names.forgetCached()
                          : thisThread->uncachedCode.clear();
}

}  // namespace tusk::jit
