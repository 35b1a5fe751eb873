#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "cache/code_cache.h"
#include "profile/profile.h"
#include "zend/engine.h"
#include "zend/file_access.h"

namespace tusk::profile {

struct FunctionRecord;

// jit/site_life.h has the transitions.
enum class SiteState : uint8_t {
  Cold,       // It counts down to being profiled.
  Dormant,    // It waits for a server to have the time for it, and does not count meanwhile.
  Profiling,  // It counts down to being compiled.
  Compiled,   // Its code is entered.
  Counted,    // The same, while the census counts each entry.
  Brief,      // Only compiled callers enter its code, which is too short to repay any other way in.
  Outdated,   // Its guards have failed too often, and the next entry makes another version.
  Withdrawn,  // Its code must not run any more, and the next entry makes another version.
  Interpreted,  // It cannot be compiled, is excluded, or has been slower when compiled.
};

// A patched opline, at which the interpreter counts towards compiling and then enters compiled
// code. jit/stubs.cpp knows the order of the first six members. Only the holder of the lease
// changes `target`, `code`, `state` and `versions`.
struct Site {
  enum class Kind : uint8_t { Entry, Loop, Resume };

  Published<const void*> target;  // The stub that the opline's handler jumps to.
  Published<const void*>
      next;  // What interprets the opline: the engine's handler, or the recorder.
  Published<const void*> code;
  Racy<int32_t>
      countdown;  // Executions until the next tier, or failed guards until the next version.
  uint32_t opline;
  FunctionRecord* record;
  Kind kind;
  Published<SiteState> state;
  Racy<uint8_t>
      versions;           // Optimised translations made for it. It wraps, but not to the first few.
  Racy<uint8_t> strikes;  // Those of them that had nothing new to learn from.
  Racy<uint8_t> waits;    // For the names in a saved profile, or for its turn to be compiled.
  bool hooked;            // An entry is not, if a loop starts at the same opline.
  Racy<bool> hoistingFailed;
  Racy<bool> isIdle;     // The census found its code unused, mostly because all callers inline it.
  Racy<uint32_t> since;  // The server's count of requests when `runs` was 0.
  Racy<uint32_t>
      runs;  // In the interpreter, by the end of the current countdown; see jit/dormancy.h.
};

// A source key of live translations. Compiled code jumps through `code` once it is set.
struct Link {
  Published<const void*> code;
  uint32_t opline;
  uint16_t chainLength;  // The translations before this one, whose guards all failed.
  bool failed = false;
};

// What Tusk knows of one array of oplines, which all copies of a function share.
struct FunctionRecord {
  // Compiled callers call this with a frame that holds only its header and parameters.
  Published<const void*> nativeEntry;
  // The first zend_op_array of these oplines; null once the engine has freed them.
  const zend_op_array* code;
  zend_op* oplines;
  cache::CodeCache* cache;
  Published<FunctionProfile*> profile;
  Link** links;  // For each opline; made with the first live translation.
  FunctionRecord* older;
  uint16_t siteCount : 14;
  bool isTarget : 1;  // A profile may point to it. Set in a private cache only.
  bool isPreloaded : 1;
  // Its code expects other code to reach the locals by name. Set before there is any code.
  Published<bool> hasDynamicScope;
  Published<bool> isExcluded;  // Since it got its record. No new code may contain it.
  Racy<uint32_t> savedNumber;  // Its entry in the saved profile, or 0.
  // For a closure, the named function in whose body it stands, or null.
  const zend_op_array* enclosing;
  zend::Origin origin;  // Of its file, in a server's shared cache; else 0.
  // The engine's own, for each opline, from before the recorder first replaces any. They last as
  // long as the record, because a request that stands aside needs them while the cache starts
  // afresh.
  Published<const void* const*> handlers;

  // The entry comes first. They follow the record, so that a stub finds them by their number.
  std::span<Site> sites() { return {reinterpret_cast<Site*>(this + 1), siteCount}; }
  std::span<const Site> sites() const { return const_cast<FunctionRecord*>(this)->sites(); }
  bool hasCode() const {
    return std::ranges::any_of(sites(), [](const Site& site) { return site.code != nullptr; });
  }
  // The site that has patched the opline, or null. That never changes.
  Site* hookedSiteAt(uint32_t opline) const;

  // The same, but quicker, and null while the site's stub is bypassed.
  const Site* siteWithStubAt(const zend_op& op) const;
  // What the interpreter jumps to at an opline, which other workers patch.
  std::atomic_ref<const void*> handlerAt(uint32_t opline) const {
    return std::atomic_ref{oplines[opline].handler};
  }
  // The engine's own handler of an opline.
  const void* originalHandler(uint32_t opline) const;

  // Empty unless this function's code and profile may hold the pointer.
  template <typename T>
  std::optional<Admitted<T>> admit(const T* pointer) const {
    return Admitted<T>::of(pointer, *this);
  }
};

// Tusk's index in zend_op_array::reserved.
inline int recordSlot = 0;

// The handlers that lead to the stubs lie in a row, one for each number that a site can have.
inline const void* firstSiteHandler = nullptr;
inline constexpr size_t kSiteHandlerBytes = 16;

inline FunctionRecord* recordOf(const zend_op_array& code) {
  return static_cast<FunctionRecord*>(code.reserved[recordSlot]);
}

inline FunctionRecord* recordOf(const zend_function& function) {
  const bool hasCode = ZEND_USER_CODE(function.type) &&
                       (function.common.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE) == 0;
  return hasCode ? recordOf(function.op_array) : nullptr;
}

inline Site* FunctionRecord::hookedSiteAt(uint32_t opline) const {
  const std::span<Site> all = const_cast<FunctionRecord*>(this)->sites();
  if (all[0].hooked && all[0].opline == opline) return &all[0];
  // Most functions have so few that a search costs more than a walk.
  constexpr size_t kWalkedSites = 8;
  auto found = all.begin() + 1;
  if (all.size() > kWalkedSites)
    found = std::ranges::lower_bound(all.subspan(1), opline, {}, &Site::opline);
  while (found != all.end() && found->opline < opline) ++found;
  return found != all.end() && found->opline == opline ? &*found : nullptr;
}

inline const Site* FunctionRecord::siteWithStubAt(const zend_op& op) const {
  const void* handler =
      std::atomic_ref{const_cast<zend_op&>(op).handler}.load(std::memory_order_relaxed);
  const size_t number =
      (reinterpret_cast<uintptr_t>(handler) - reinterpret_cast<uintptr_t>(firstSiteHandler)) /
      kSiteHandlerBytes;
  return number < siteCount ? &sites()[number] : nullptr;
}

inline const void* FunctionRecord::originalHandler(uint32_t opline) const {
  if (const void* const* kept = handlers) return kept[opline];
  const Site* site = hookedSiteAt(opline);
  return site != nullptr ? site->next.get() : handlerAt(opline).load();
}

// Whether other code has got at the locals of a frame whose compiled code keeps them in registers.
// The default autoloader does: the file that it includes shares the scope of whoever needs the
// class.
inline bool hasStraySymbolTable(const zend_execute_data& frame) {
  if ((ZEND_CALL_INFO(&frame) & ZEND_CALL_HAS_SYMBOL_TABLE) == 0) [[likely]] {
    return false;
  }
  return !recordOf(frame.func->op_array)->hasDynamicScope;
}

}  // namespace tusk::profile
