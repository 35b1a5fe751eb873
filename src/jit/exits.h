#pragma once

#include "jit/jit.h"

// What happens when compiled code stops: side exits, slow paths, and the way back to the
// interpreter.
namespace tusk::jit {

backend::SyncHandlers syncHandlers();
std::optional<backend::RootBufferPlace> rootBufferPlace();

// Where the interpreter goes on, in the current frame.
struct Resumption {
  const zend_op* opline;
  const void* handler;
};

// The site's code, which was entered with `frame`, has returned this.
Resumption afterCompiledCode(profile::Site& site, zend_execute_data* frame, uint64_t payload,
                             uint32_t tag);

}  // namespace tusk::jit
