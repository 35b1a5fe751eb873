#pragma once

#include <array>
#include <csetjmp>
#include <csignal>
#include <ctime>
#include <mutex>

#include "insight/database.h"
#include "symbols/symbols.h"
#include "zend/threads.h"

// What this folder keeps, by how long it lives.
namespace tusk::insight {

// One database, and how much of it perf and gdb have been told.
struct View {
  Database* database = nullptr;  // Null while Tusk is off.
  std::span<const uint8_t> stubs;
  pid_t announcer = 0;  // Each process tells for itself.
  uint32_t epoch = 0;
  const Translation* newestAnnounced = nullptr;
  std::vector<symbols::GdbEntry> gdbEntries = {};
  std::optional<symbols::GdbEntry> stubEntry = {};
};

struct Server {
  View shared;
  symbols::Tools tools;
  bool servesRequests = false;
  uint32_t maxFunctionSize = 0;
  std::mutex announcing;
};

// The write whose effect the next opline will show.
struct Watch {
  const zend_op* write = nullptr;
  const zend_op* next = nullptr;
  const zend_execute_data* frame = nullptr;
  ir::Type before;
};

struct Thread {
  View uncached;
  // The function that it is compiling, for the sampler and the crash guard.
  const FunctionRecord* volatile compiling = nullptr;
  Watch watch;
  timer_t timer{};
  pid_t timerOwner = 0;  // The process, while it samples.
  // In nanoseconds of the thread's processor time: the first during a request, the second between.
  int64_t sampledUntil = 0;
  int64_t unsampled = 0;
  std::array<uintptr_t, 64> readablePages{};  // Their numbers, as this sample has found them.
  sigjmp_buf* volatile escapeFromUnwinder = nullptr;
};

inline Server server;
inline constexpr zend::ThreadLocal<Thread> thisThread;

inline View& viewOf(const cache::CodeCache& cache) {
  return cache.isShared() ? server.shared : thisThread->uncached;
}
inline Database& databaseOf(const cache::CodeCache& cache) { return *viewOf(cache).database; }
// The shared cache's, then the thread's own.
inline std::array<Database*, 2> databases() {
  return {server.shared.database, thisThread->uncached.database};
}

inline bool isInspecting() {
  return server.shared.database != nullptr && server.shared.database->isInspecting();
}

}  // namespace tusk::insight
