#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <unordered_map>

#include "backend/codegen.h"
#include "cache/presence.h"
#include "jit/controls.h"
#include "jit/function_pattern.h"
#include "jit/settings.h"
#include "profile/function_record.h"
#include "runtime/exit_token.h"
#include "runtime/thread.h"
#include "translate/translate.h"

// All that this folder keeps, by how long it lives and who may touch it:
//
//   Store    In a code cache's memory. All workers have the shared one.
//   Server   From PHP's start to its end. Each process has a copy, which its threads share.
//   Thread   One thread's, from its first request. Without threads, that is one process's.
//   Request  One request's.
namespace tusk::jit {

using Clock = std::chrono::steady_clock;

enum class TranslationKind : uint8_t { Live, Profile, Optimized };

struct Totals {
  std::atomic<uint64_t> translations[3];
  std::atomic<uint64_t> failures;
  std::atomic<uint64_t> givenUp;
  std::atomic<uint64_t> inlinedCalls;
  std::atomic<uint64_t> restoredProfiles;
  std::atomic<uint64_t> compileNanoseconds;
  // These are the shared store's only. The last three are added to as requests end.
  std::atomic<uint64_t> restarts;
  std::atomic<uint64_t> reclaims;
  std::atomic<uint64_t> entries;
  std::atomic<uint64_t> exits;
  std::atomic<uint64_t> failedGuards;
};

struct Match;
struct Retranslation;
struct LoadedProfile;

// See dormancy.h. All but `bar` need the lease.
struct Dormancy {
  cache::Racy<uint32_t> bar;  // The least rate that is being served.
  cache::Racy<bool> hasSleepers;
  profile::FunctionRecord* next;  // In the current round over the records.
  bool hasPassedOver;
};

// A code cache and what is kept with it.
struct Store {
  cache::CodeCache* cache;
  backend::Stubs stubs;
  std::span<const uint8_t> stubCode;
  runtime::CacheKeys keys;
  std::atomic<profile::FunctionRecord*> newestRecord;
  Totals totals;

  // These serve the shared store only.
  std::atomic<uint32_t> requests;
  std::atomic<int64_t> balance;  // See account.h.
  Dormancy dormancy;
  std::atomic<int64_t> opcacheRestarts;
  std::atomic<uint32_t> epoch;  // It changes whenever the cache starts afresh.
  std::atomic<bool> draining;
  // While it drains, when to give up; else when it may drain again.
  std::atomic<Clock::time_point> drainDeadline;
  // These three tell a deployment from a server that is still warming up.
  std::atomic<uint32_t> recordCount;
  cache::Racy<uint32_t> recordsWhenWarming;  // Until a quarter of the cache was in use.
  cache::Racy<uint32_t> compiledSites;
  std::atomic<const Match*> newestMatch;
  const Match* newestPreloadedMatch;
  profile::FunctionRecord* newestPreloaded;
  std::atomic<bool> hasFileCache;  // In any pool.
};

// See opcache_hold.h.
struct OpcacheHold {
  zend_result (*startRequest)(int, int) = nullptr;  // Opcache's own.
  std::mutex gate;
  std::string lockFile;
  cache::Presence users;
};

struct LoadedProfileStatus {
  size_t functions = 0;
  std::string error;
};

// What is neither atomic nor locked does not change after the start.
struct Server {
  bool enabled = false;
  Settings settings;
  std::vector<cache::AddressSpace> spaces;
  cache::CodeWriting privateWriting{};
  Store* shared = nullptr;  // For code in opcache's memory.
  Controls* controls = nullptr;
  Retranslation* retranslation = nullptr;
  cache::Presence joined;  // The requests that have joined the shared store.
  // See file_cache.h. A stored script has something in this reserved slot once it is attached.
  int claimSlot = 0;
  cache::Presence fileCacheWriters;
  OpcacheHold opcache;
  // What was there before the hooks of backlog.h.
  int (*endResponse)() = nullptr;
  zend_result (*leaveOpcache)() = nullptr;
  int log = -1;
  LoadedProfile* loadedProfile = nullptr;
  LoadedProfileStatus loadedStatus;
  translate::OplineCounts oplines{};
};

// What the settings and the extensions of this worker's pool allow.
struct PoolVerdict {
  std::string reason;  // Why Tusk is off here, or empty.
  bool mayJoin = true;
  bool usesFileCache = false;
  // The built-ins that it has removed or changed.
  std::vector<const zend_function*> changedBuiltins = {};
};

// See standing.h.
struct Standing {
  const PoolVerdict* pool = nullptr;  // Null until the request has begun for Tusk.
  bool hasScript = false;
  bool hasJoined = false;
  bool standsAside = false;
  bool runsCompiledCode = false;
};

struct Counters {
  uint64_t exits = 0;
  uint64_t failedGuards = 0;
  uint64_t recordedOplines[2] = {};  // Of the private cache's functions, and of the shared one's.
  uint64_t compileNanoseconds = 0;
  uint64_t exitsByReason[runtime::kExitReasonCount] = {};
};

struct Request {
  Standing standing;
  bool isPresent = false;  // In Server::joined.
  bool holdsOpcache = false;
  std::optional<bool> isServed;            // By opcache.
  bool isWriting = false;                  // In Server::fileCacheWriters.
  const zend_op* writtenScript = nullptr;  // The last that it has put into the file cache.

  Clock::time_point start;
  uint64_t earlierEntries = 0;
  uint64_t earlierExits = 0;
  uint64_t earlierFailedGuards = 0;
  uint64_t earlierCompileNanoseconds = 0;

  int64_t cpuAtStart = 0;
  // Of the private cache's code: its cost less its gain, and the hot scripts that have been freed.
  int64_t privateLoss = 0;
  uint32_t deadHotScripts = 0;

  const zend_op* lastOpline = nullptr;  // That the recorder has seen, if nothing has run since.
  uint64_t traceSteps = 0;
  // The file whose functions opcache is storing, and that for which the rules' links were followed.
  const zend_string* storedFile = nullptr;
  zend::Origin storedOrigin = 0;
  const zend_string* followedFor = nullptr;
};

// An item of tusk.exclude or tusk.only, or an exclusion that was added since.
struct Rule {
  std::string item;
  FunctionPattern pattern;
  bool isOnly;
  // The same in all workers: the setting's item, or the AddedExclusion.
  const void* identity;
  const AddedExclusion* added = nullptr;
  size_t privateMatches = 0;
};

struct TraceStep {
  const char* what;
  const char* why;
  const profile::FunctionRecord* record;
  uint32_t opline;
};

struct HugePages {
  std::optional<uint32_t> epoch;
  size_t settledBytes = 0;
  size_t bytes = 0;
};

// See account.h. All but `doubt` and the counts are nanoseconds of CPU time.
struct Account {
  int64_t balance = 0;
  int64_t surplus = 0;  // The part of it that has come from gains.
  int64_t cpu = 0;      // The rest is as of the last settling.
  uint64_t work[2] = {};
  uint64_t recordedOplines[2] = {};
  int doubt = 0;  // Recent requests in which private code did not pay.
};

// See exit_storms.h.
struct ExitWatch {
  Clock::time_point since;
  const profile::Site* leader = nullptr;
  uint32_t lead = 0;
};

struct Backlog;

// The private store's functions that a saved profile names, by their keys.
using UncachedCode = std::unordered_map<std::string_view, profile::Target>;

struct Thread {
  Request request;
  std::vector<cache::AddressSpace> spaces;
  Store* uncached = nullptr;  // For all other code; cleared after each request.
  Counters counters;
  Account account;
  ExitWatch exitWatch;
  std::shared_ptr<Backlog> backlog;
  // The private records that may be used again, by their number of sites.
  std::map<size_t, std::vector<profile::FunctionRecord*>> spareRecords;

  // How much it has seen of what the workers share.
  uint32_t knownEpoch = 0;
  uint32_t knownGeneration = 0;
  uint32_t loggedGeneration = 0;
  HugePages hugePages;

  std::vector<Rule> rules;
  std::vector<TraceStep> trace;
  UncachedCode uncachedCode;
  bool mayLearnNames = false;
  // Under tusk.stress_profile.
  std::minstd_rand recorderDice;
  bool looksAway = false;
};

inline Server server;
inline constexpr zend::ThreadLocal<Thread> thisThread;

inline Request& request() { return thisThread->request; }
inline Standing& standing() { return request().standing; }
// Whether Tusk is on, and this thread has its memory.
inline bool isReady() { return thisThread.exists() && thisThread->uncached != nullptr; }

inline Store& storeOf(const profile::FunctionRecord& record) {
  return record.cache->isShared() ? *server.shared : *thisThread->uncached;
}

}  // namespace tusk::jit
