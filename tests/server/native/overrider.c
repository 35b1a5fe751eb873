// A PHP extension that replaces two built-ins, and has a function that hides a third in a namespace.
#include <php.h>

static PHP_FUNCTION(replacement) { RETURN_LONG(-7); }

static void replace(HashTable* table, const char* name) {
  zend_function* function = zend_hash_str_find_ptr(table, name, strlen(name));
  function->internal_function.handler = zif_replacement;
}

static PHP_MINIT_FUNCTION(overrider) {
  zend_class_entry* ce = zend_hash_str_find_ptr(CG(class_table), ZEND_STRL("splstack"));
  replace(CG(function_table), "abs");
  replace(&ce->function_table, "isempty");
  return SUCCESS;
}

ZEND_BEGIN_ARG_INFO(kOneArgument, 0)
ZEND_ARG_INFO(0, value)
ZEND_END_ARG_INFO()

static const zend_function_entry kFunctions[] = {
    ZEND_NS_FALIAS("App", ucfirst, replacement, kOneArgument) PHP_FE_END};

zend_module_entry overrider_module_entry = {STANDARD_MODULE_HEADER,
                                            "overrider",
                                            kFunctions,
                                            PHP_MINIT(overrider),
                                            NULL,
                                            NULL,
                                            NULL,
                                            NULL,
                                            "1",
                                            STANDARD_MODULE_PROPERTIES};

ZEND_GET_MODULE(overrider)
