#pragma once

#include <atomic>
#include <chrono>

#include "backend/codegen.h"
#include "jit/controls.h"
#include "jit/settings.h"
#include "profile/function_record.h"
#include "profile/viewer.h"
#include "runtime/exit_token.h"
#include "runtime/request_table.h"
#include "translate/translate.h"

namespace tusk::jit {

enum class TranslationKind : uint8_t { Live, Profile, Optimized };

struct Totals {
  std::atomic<uint64_t> translations[3];
  std::atomic<uint64_t> failures;
  std::atomic<uint64_t> inlinedCalls;
  std::atomic<uint64_t> restoredProfiles;
  std::atomic<uint64_t> compileNanoseconds;
  // These are the shared store's only. The last two are added to as requests end.
  std::atomic<uint64_t> restarts;
  std::atomic<uint64_t> reclaims;
  std::atomic<uint64_t> entries;
  std::atomic<uint64_t> exits;
};

struct Match;
struct PoolVerdict;

// A code cache and what is kept with it. It lives in the cache's own memory.
struct Store {
  cache::CodeCache* cache;
  runtime::CacheKeys keys;
  std::atomic<profile::FunctionRecord*> newestRecord;
  Totals totals;

  // These serve the shared store only.
  std::atomic<uint32_t> requests;
  std::atomic<int64_t> opcacheRestarts;
  std::atomic<uint32_t> epoch;  // It changes whenever the cache starts afresh.
  std::atomic<bool> draining;
  // While it drains, when to give up; else when it may drain again.
  std::atomic<std::chrono::steady_clock::time_point> drainDeadline;
  // These three tell a deployment from a server that is still warming up.
  std::atomic<uint32_t> recordCount;
  uint32_t recordsWhenWarming;  // Until a quarter of the cache was in use.
  uint32_t compiledSites;
  std::atomic<const Match*> newestMatch;
  const Match* newestPreloadedMatch;
  profile::FunctionRecord* newestPreloaded;
};

// What this process has counted.
struct Counters {
  uint64_t exits = 0;
  uint64_t compileNanoseconds = 0;
  uint64_t exitsByReason[runtime::kExitReasonCount] = {};
  translate::OplineCounts oplines{};
};

struct Jit {
  bool enabled = false;
  Settings settings;
  Store* shared = nullptr;    // For code in opcache's memory.
  Store* uncached = nullptr;  // For all other code; cleared after each request.
  Controls* controls = nullptr;
  backend::Stubs stubs;
  std::span<const uint8_t> stubCode;
  Counters counters;
};

// The process's one JIT.
inline Jit instance;

inline Store& storeOf(const profile::FunctionRecord& record) {
  return record.cache->isShared() ? *instance.shared : *instance.uncached;
}

// How often this process has entered compiled code from the interpreter.
inline uint64_t entryCount() {
  return runtime::requestTable != nullptr ? runtime::requestTable->run.entries : 0;
}

inline profile::Viewer makeViewer() { return profile::Viewer{instance.settings.isServer}; }
// What FunctionRecord::origin has for this code.
zend::Origin originFor(const zend_op_array& code, const Store& store);

// The address space that start() takes.
size_t addressesFor(const Settings& settings);
// Maps the caches, before any worker is forked. Throws std::system_error.
void start(const Settings& settings);
// Gives all back, also after start() has thrown. The engine may start Tusk again.
void stop();
void beginRequest(const PoolVerdict& pool);
// While the request still has its classes and functions.
void finishRequestWork();
void endRequest();
// Whether this request may start to profile or compile something now.
bool mayCompile();
// Tells perf and gdb, if tusk.symbols asks for it.
void announceNewCode();

}  // namespace tusk::jit
