#pragma once

#include "zend/engine.h"

// Calls of built-ins that have a frame. These return what runCall() does.
namespace tusk::runtime {

// A result that nobody wants lies in two words that a built-in's frame does not use.
inline constexpr size_t kUnusedResultOffset = offsetof(zend_execute_data, symbol_table);

// `result` may be null.
uintptr_t runBuiltin(zend_execute_data* call, zval* result, zif_handler handler);
uintptr_t runObservedBuiltin(zend_execute_data* call, zval* result, zif_handler handler);
// For a call that compiled code has begun, without an object of its own, and whose result is used.
uintptr_t runPlainBuiltin(zend_execute_data* call, zval* result, zif_handler handler);
// Once compiled code has called the handler itself. The unused result is set in any case.
uintptr_t finishBuiltin(zend_execute_data* call);

}  // namespace tusk::runtime
