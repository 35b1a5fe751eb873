#pragma once

#include <atomic>

#include "backend/codegen.h"
#include "jit/settings.h"
#include "profile/function_record.h"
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
};

// A code cache and what is kept with it. It lives in the cache's own memory.
struct Store {
  cache::CodeCache* cache;
  runtime::CacheKeys keys;
  std::atomic<profile::FunctionRecord*> newestRecord;
  Totals totals;

  // These serve the shared store only.
  std::atomic<uint32_t> requests;
  std::atomic<int64_t> opcacheRestarts;
  std::atomic<uint32_t> epoch;  // How often Tusk has started afresh after one.
  std::atomic<bool> draining;   // The code of an earlier epoch may still be running.
  profile::FunctionRecord* newestPreloaded;
};

// What this process has counted.
struct Counters {
  uint64_t exits = 0;
  uint64_t compileNanoseconds = 0;
  uint64_t exitsByReason[8] = {};
  translate::OplineCounts oplines{};
};

struct Jit {
  bool enabled = false;
  Settings settings;
  Store* shared = nullptr;    // For code in opcache's memory.
  Store* uncached = nullptr;  // For all other code; cleared after each request.
  backend::Stubs stubs;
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

// Maps the caches, before any worker is forked. Throws std::system_error.
void start(const Settings& settings);
void beginRequest();
// While the request still has its classes and functions.
void finishRequestWork();
void endRequest();
// Whether this request may start to profile or compile something now.
bool mayCompile();

}  // namespace tusk::jit
