// An observer for the tests. docs/testing.md has its settings and functions.
#include "observer.h"

namespace spy {
namespace {

void keep(zval& place, const zval* value) {
  zval old = std::exchange(place, zval{});
  if (value != nullptr) ZVAL_COPY(&place, value);
  zval_ptr_dtor(&old);
}

PHP_FUNCTION(watch) {
  zend_string* name = nullptr;
  if (zend_parse_parameters(ZEND_NUM_ARGS(), "S", &name) != SUCCESS) RETURN_THROWS();
  addHook(tusk::zend::view(name)).logs = true;
}

PHP_FUNCTION(forget) {
  zend_string* name = nullptr;
  if (zend_parse_parameters(ZEND_NUM_ARGS(), "S", &name) != SUCCESS) RETURN_THROWS();
  removeHook(tusk::zend::view(name));
}

PHP_FUNCTION(replace_argument) {
  zend_string* name = nullptr;
  zend_long index = 0;
  zval* value = nullptr;
  if (zend_parse_parameters(ZEND_NUM_ARGS(), "Slz", &name, &index, &value) != SUCCESS)
    RETURN_THROWS();
  Hook& hook = addHook(tusk::zend::view(name));
  hook.argumentIndex = index;
  keep(hook.argument, value);
}

PHP_FUNCTION(replace_result) {
  zend_string* name = nullptr;
  zval* value = nullptr;
  if (zend_parse_parameters(ZEND_NUM_ARGS(), "Sz", &name, &value) != SUCCESS) RETURN_THROWS();
  keep(addHook(tusk::zend::view(name)).result, value);
}

PHP_FUNCTION(hook) {
  zend_string* name = nullptr;
  zval* before = nullptr;
  zval* after = nullptr;
  if (zend_parse_parameters(ZEND_NUM_ARGS(), "SO!|O!", &name, &before, zend_ce_closure, &after,
                            zend_ce_closure) != SUCCESS)
    RETURN_THROWS();
  keep(addHook(tusk::zend::view(name)).before, before);
  keep(addHook(tusk::zend::view(name)).after, after);
}

// clang-format off
ZEND_BEGIN_ARG_INFO_EX(kSignature, 0, 0, 1)
  ZEND_ARG_INFO(0, name)
  ZEND_ARG_VARIADIC_INFO(0, rest)
ZEND_END_ARG_INFO()

const zend_function_entry kFunctions[] = {
    ZEND_NS_FE("Spy", watch, kSignature)
    ZEND_NS_FE("Spy", forget, kSignature)
    ZEND_NS_FE("Spy", replace_argument, kSignature)
    ZEND_NS_FE("Spy", replace_result, kSignature)
    ZEND_NS_FE("Spy", hook, kSignature)
    ZEND_FE_END};

PHP_INI_BEGIN()
  PHP_INI_ENTRY("spy.percent", "0", PHP_INI_ALL, nullptr)
  PHP_INI_ENTRY("spy.seed", "0", PHP_INI_ALL, nullptr)
PHP_INI_END()
// clang-format on

zend_result startModule(int type, int number) {
  ZEND_TSRMLS_CACHE_UPDATE();
  registerObserver();
  return zend_register_ini_entries_ex(ini_entries, number, type);
}

zend_result stopModule(int type, int number) {
  zend_unregister_ini_entries_ex(number, type);
  return SUCCESS;
}

zend_result startRequest(int, int) {
  ZEND_TSRMLS_CACHE_UPDATE();
  return SUCCESS;
}

zend_result stopRequest(int, int) {
  endRequest();
  return SUCCESS;
}

zend_module_entry module = {
    STANDARD_MODULE_HEADER, "spy",       kFunctions, startModule, stopModule,
    startRequest,           stopRequest, nullptr,    "1",         STANDARD_MODULE_PROPERTIES};

}  // namespace
}  // namespace spy

ZEND_TSRMLS_CACHE_DEFINE()

extern "C" ZEND_DLEXPORT zend_module_entry* get_module() { return &spy::module; }
