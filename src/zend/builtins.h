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
// Whether a function has got another handler since the server started. None may have been freed.
bool haveHandlersChanged();

// zend_execute_internal, as it was when Tusk started. It is called in place of each handler.
inline zif_handler builtinHook = nullptr;

// The handler that the built-in's own extension has registered, or null.
zif_handler registeredHandlerOf(const zend_function& builtin);
// Returns the earlier one, or null if there is no such function.
zif_handler replaceHandler(std::string_view function, zif_handler handler);
// Whether nobody could tell if compiled code did the built-in's work without calling it.
bool mayBypass(const zend_function& builtin);

}  // namespace tusk::zend
