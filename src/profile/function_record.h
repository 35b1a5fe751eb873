#pragma once

#include <cstdint>
#include <span>

#include "cache/code_cache.h"
#include "profile/profile.h"
#include "zend/engine.h"

namespace tusk::profile {

struct FunctionRecord;

// A patched opline, at which the interpreter counts towards compiling and then enters compiled
// code. jit/stubs.cpp knows the order of the first four members.
struct Site {
  enum class Kind : uint8_t { Entry, Loop, Resume };

  const void* target;  // The stub that the opline's handler jumps to.
  const void* next;    // What interprets the opline: the engine's handler, or the recorder.
  const void* code;
  int32_t countdown;  // Executions until the next tier, or failed guards until the next version.
  uint32_t opline;
  FunctionRecord* record;
  Kind kind;
  uint8_t versions;  // Optimised translations made for it.
  bool hooked : 1;   // An entry is not, if a loop starts at the same opline.
  bool hoistingFailed : 1;
  bool isIdle : 1;  // The census found its code unused, mostly because all callers inline it.
  uint8_t waits;    // For the names in a saved profile, or for its turn to be compiled.

  uint32_t since;  // When the first countdown began; see jit/pacing.h.
};

// A source key of live translations. Compiled code jumps through `code` once it is set.
struct Link {
  const void* code;
  uint32_t opline;
  uint16_t chainLength;  // The translations before this one, whose guards all failed.
  bool failed = false;
};

// What Tusk knows of one array of oplines, which all copies of a function share.
struct FunctionRecord {
  // Compiled callers call this with a frame that holds only its header and parameters.
  const void* nativeEntry;
  // The first zend_op_array of these oplines; null once the engine has freed them.
  const zend_op_array* code;
  zend_op* oplines;
  cache::CodeCache* cache;
  FunctionProfile* profile;
  Link** links;  // For each opline; made with the first live translation.
  FunctionRecord* older;
  uint32_t siteCount;
  uint32_t savedNumber;  // Its entry in the saved profile, or 0.

  // The entry comes first. They follow the record, so that a stub finds them by their number.
  std::span<Site> sites() { return {reinterpret_cast<Site*>(this + 1), siteCount}; }
  std::span<const Site> sites() const { return const_cast<FunctionRecord*>(this)->sites(); }
  // The engine's own handler of an opline.
  const void* originalHandler(uint32_t opline) const;
  // Whether this function's code and profile may hold a pointer to the thing.
  bool mayPointTo(zend::Class ce) const { return !cache->isShared() || zend::isPermanent(ce); }
  bool mayPointTo(const zend_function& function) const;
  bool mayPointTo(const FunctionRecord& other) const {
    return !cache->isShared() || other.cache->isShared();
  }
};

// The Site::target that runs the site's code.
inline const void* enterStub = nullptr;

// Tusk's index in zend_op_array::reserved.
inline int recordSlot = 0;

inline FunctionRecord* recordOf(const zend_op_array& code) {
  return static_cast<FunctionRecord*>(code.reserved[recordSlot]);
}

inline FunctionRecord* recordOf(const zend_function& function) {
  const bool hasCode = ZEND_USER_CODE(function.type) &&
                       (function.common.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE) == 0;
  return hasCode ? recordOf(function.op_array) : nullptr;
}

inline const void* FunctionRecord::originalHandler(uint32_t opline) const {
  if (profile != nullptr) return profile->handlers[opline];
  for (const Site& site : sites()) {
    if (site.hooked && site.opline == opline) return site.next;
  }
  return oplines[opline].handler;
}

inline bool FunctionRecord::mayPointTo(const zend_function& function) const {
  if (cache->isShared()) return zend::isPermanent(function);
  return (function.common.fn_flags & (ZEND_ACC_CLOSURE | ZEND_ACC_CALL_VIA_TRAMPOLINE)) == 0;
}

}  // namespace tusk::profile
