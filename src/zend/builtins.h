#pragma once

#include <vector>

#include "zend/engine.h"

// An FPM pool can free built-in functions, and its own extensions can give them other handlers.
// Such a function is *disputed* in the whole server: shared code treats it as one that each process
// finds for itself, and nobody reads it through a pointer that another process has left.
namespace tusk::zend {

// Before any worker is forked. Throws std::system_error.
void noteServerBuiltins();
void forgetServerBuiltins();

// How this process differs from the server that forked it.
struct BuiltinChanges {
  std::vector<const zend_function*> functions;
  bool hasChangedClass = false;
};
BuiltinChanges findBuiltinChanges();

// Reads nothing at the address.
bool isDisputed(const void* function);
void dispute(const zend_function* function);

}  // namespace tusk::zend
