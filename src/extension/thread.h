#pragma once

#include <array>
#include <unordered_map>

#include "extension/script_arrays.h"
#include "insight/thread.h"
#include "jit/state.h"

namespace tusk::extension {

inline constexpr const char* kPoolSettings[] = {"tusk.enable", "opcache.file_cache",
                                                "opcache.enable", "opcache.protect_memory",
                                                "disable_classes"};

// All that a pool's verdict depends on, in a form that is quick to compare in each request.
struct Circumstances {
  bool operator==(const Circumstances&) const = default;

  uint32_t functions = 0;
  uint32_t modules = 0;
  std::array<zend_ulong, std::size(kPoolSettings)> settings{};
};

struct KeptScript {
  zend_op_array* code;  // Null once it has been given up.
  ConstantArrays arrays;
};

// See script_reuse.h. It lasts for a request.
struct KeptScripts {
  std::vector<uint64_t> recentHashes;
  std::unordered_multimap<uint64_t, KeptScript> byHash;
  // Those with arrays, by the count that a closure shares with its code.
  std::unordered_map<const uint32_t*, KeptScript*> byClosure;
  size_t oplines = 0;
  bool isEnding = false;
};

struct Thread {
  std::string reasonForNotStarting;  // If it has no memory, although the server has.
  // Its own entries of kPoolSettings, and what they were when the verdict was reached.
  std::optional<std::array<const zend_ini_entry*, std::size(kPoolSettings)>> entries;
  Circumstances judged;
  jit::PoolVerdict verdict;
  jit::PoolVerdict verdictOfRequest;  // Of the last one that another extension has taken over.
  KeptScripts scripts;
  std::string scratchText;  // Not a local, because memory_limit would skip its destructor.
};

inline constexpr zend::ThreadLocal<Thread> thisThread;

// The state of one thread in all folders.
class ThreadStorage {
 public:
  void makeCurrent() {
    runtime_.makeCurrent();
    jit_.makeCurrent();
    insight_.makeCurrent();
    own_.makeCurrent();
  }

 private:
  zend::ThreadLocal<runtime::Thread>::Storage runtime_;
  zend::ThreadLocal<jit::Thread>::Storage jit_;
  zend::ThreadLocal<insight::Thread>::Storage insight_;
  zend::ThreadLocal<Thread>::Storage own_;
};

}  // namespace tusk::extension
