#pragma once

#include "jit/jit.h"

// Opcache writes a script to its file cache after Tusk has seen it, and cannot write a patched
// opline. It shows Tusk nothing of what it reads from there. So beside a file cache, a script is
// attached when an include returns it, and the files are those of a PHP without Tusk.
namespace tusk::jit {

// Before any worker is forked. Throws std::system_error.
void prepareForFileCache();

// For a function that opcache is storing and will then write, in place of attachCached().
void holdBack(const zend_op_array& code);
// When the engine's compiler has returned, or has bailed out.
void finishWriting();

// For a script that came from opcache, and has just added so many classes to the engine's table.
void attachIfNew(zend_op_array& script, uint32_t newClasses);

}  // namespace tusk::jit
