#pragma once

#include "jit/jit.h"

// Whether a request runs compiled code, and whether it may touch the shared cache.
//
// At its first script, a request *joins* that cache. Until it ends, opcache does not restart and
// the cache is not emptied, so all that the cache points to may be read. A request that could meet
// shared code and cannot join *stands aside*: it interprets, and changes nothing that is shared.
namespace tusk::jit {

// What the settings and the extensions of this worker's pool allow.
struct PoolVerdict {
  std::string reason;  // Why Tusk is off here, or empty.
  bool mayJoin = true;
  // Whether it may patch the scripts that it stores in opcache, for the other pools' sake.
  bool mayPatchScripts = true;
  // The built-ins that it has removed or changed.
  std::vector<const zend_function*> changedBuiltins = {};
};

struct Standing {
  const PoolVerdict* pool = nullptr;
  bool hasScript = false;
  bool hasJoined = false;
  bool standsAside = false;
  bool runsCompiledCode = false;
};
inline Standing standing;

inline bool hasJoined() { return standing.hasJoined; }

// The verdict must last until the request's end.
void beginStanding(const PoolVerdict& pool);
// For each script that the engine has compiled or has fetched from opcache, before it runs.
void noticeScript(const zend_op_array* script);
// After a change of the verdict, or of the server's switch.
void reconsiderStanding();
void endStanding();

}  // namespace tusk::jit
