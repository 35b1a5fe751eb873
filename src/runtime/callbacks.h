#pragma once

#include "zend/engine.h"

// Calls from C into PHP code, with all the effects of zend_call_function(). Code that is compiled
// is entered directly.
namespace tusk::runtime {

// Whether a function takes this many arguments by value, returns by value, and has no other needs.
bool isPlainCallback(const zend_function& function, uint32_t argumentCount);

// For such a function. The result is undefined if it has thrown. False if the engine has refused.
bool callBack(const zend_fcall_info_cache& callee, std::span<zval> arguments, zval* result);

// For any method, of an object that the caller holds.
void callMethod(zend_function* method, zend_object* object, zval* result,
                std::span<zval> arguments = {});

// Releases such a result.
inline bool takeTruth(zval& answer) {
  const bool isTrue = i_zend_is_true(&answer);
  i_zval_ptr_dtor(&answer);
  return isTrue;
}

}  // namespace tusk::runtime
