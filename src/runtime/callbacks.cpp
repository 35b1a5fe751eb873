#include "runtime/callbacks.h"

namespace tusk::runtime {

bool Callback::callThroughEngine(std::span<zval> arguments, zval* result) const {
  zend_fcall_info_cache callee{};
  callee.function_handler = function_;
  if ((info_ & ZEND_CALL_HAS_THIS) != 0) callee.object = static_cast<zend_object*>(self_);
  callee.calling_scope = callee.called_scope =
      callee.object != nullptr ? callee.object->ce : static_cast<zend_class_entry*>(self_);
  zend_fcall_info call{};
  call.size = sizeof call;
  call.retval = result;
  call.params = arguments.data();
  call.param_count = arguments.size();
  call.object = callee.object;
  return zend_call_function(&call, &callee) == SUCCESS;
}

void callMethod(zend_function* method, zend_object* object, zval* result,
                std::span<zval> arguments) {
  if (zend::isCalledPlainly(*method, arguments.size())) {
    const Callback callback{method, object, object->ce};
    if (const void* entry = callback.directEntry()) return callback.enter(entry, arguments, result);
  }
  zend_call_known_instance_method(method, object, result, arguments.size(), arguments.data());
}

}  // namespace tusk::runtime
