#pragma once

#include "jit/jit.h"

// Whether a request runs compiled code, and whether it may touch the shared cache.
//
// At its first script, a request *joins* that cache. Until it ends, opcache does not restart and
// the cache is not emptied, so all that the cache points to may be read. A request that could meet
// shared code and cannot join *stands aside*: it interprets, and changes nothing that is shared.
namespace tusk::jit {

inline bool hasJoined() { return standing().hasJoined; }

// For each script that the engine has compiled or has fetched from opcache, before it runs.
void noticeScript(const zend_op_array* script);
// After a change of the verdict, or of the server's switch.
void reconsiderStanding();

}  // namespace tusk::jit
