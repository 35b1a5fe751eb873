// A PHP extension that hooks the engine as the environment's MEDDLER says, and notes what it sees.
#include <SAPI.h>
#include <php.h>
#include <zend_smart_str.h>

static const char* mode;
static smart_str seen;
static zif_handler absolute, merge, map;

static bool isMode(const char* name) { return strcmp(mode, name) == 0; }

static void note(const zend_execute_data* frame) {
  const zend_execute_data* caller = frame->prev_execute_data;
  const bool hasLine = caller != NULL && caller->func != NULL && ZEND_USER_CODE(caller->func->type);
  const zend_string* name = frame->func->common.function_name;
  smart_str_append_printf(&seen, "%s/%u:%u ", name != NULL ? ZSTR_VAL(name) : "-",
                          ZEND_CALL_NUM_ARGS(frame), hasLine ? caller->opline->lineno : 0);
}

static void onBuiltin(zend_execute_data* frame, zval* result) {
  note(frame);
  execute_internal(frame, result);
}

static void onFunction(zend_execute_data* frame) {
  note(frame);
  execute_ex(frame);
}

static int onOpcode(zend_execute_data* frame) {
  note(frame);
  return ZEND_USER_OPCODE_DISPATCH;
}

static PHP_FUNCTION(replacement) {
  const zend_string* name = EX(func)->common.function_name;
  note(execute_data);
  (zend_string_equals_literal(name, "abs")         ? absolute
   : zend_string_equals_literal(name, "array_map") ? map
                                                   : merge)(execute_data, return_value);
}

static void swapHandler(const char* name, zif_handler* other) {
  zend_internal_function* function = zend_hash_str_find_ptr(CG(function_table), name, strlen(name));
  const zif_handler next = function->handler == zif_replacement ? *other : zif_replacement;
  *other = function->handler;
  function->handler = next;
}

static void swapHandlers(void) {
  swapHandler("abs", &absolute);
  swapHandler("array_merge", &merge);
  swapHandler("array_map", &map);
}

static PHP_MINIT_FUNCTION(meddler) {
  // FPM clears the environment of its workers.
  mode = strdup(getenv("MEDDLER"));
  if (isMode("built-ins")) zend_execute_internal = onBuiltin;
  if (isMode("functions")) zend_execute_ex = onFunction;
  if (isMode("opcode")) zend_set_user_opcode_handler(ZEND_BW_XOR, onOpcode);
  if (isMode("exceptions")) zend_set_user_opcode_handler(ZEND_HANDLE_EXCEPTION, onOpcode);
  if (isMode("handlers")) swapHandlers();
  return SUCCESS;
}

static PHP_RINIT_FUNCTION(meddler) {
  const char* query = SG(request_info).query_string;
  seen = (smart_str){0};
  if (isMode("handlers of each request")) swapHandlers();
  if (query != NULL && strcmp(query, "functions") == 0) zend_execute_ex = onFunction;
  if (query != NULL && strcmp(query, "built-ins") == 0) zend_execute_internal = onBuiltin;
  return SUCCESS;
}

static PHP_RSHUTDOWN_FUNCTION(meddler) {
  if (isMode("handlers of each request")) swapHandlers();
  if (isMode("on demand")) {
    zend_execute_ex = execute_ex;
    zend_execute_internal = NULL;
  }
  return SUCCESS;
}

static PHP_FUNCTION(meddler_seen) { RETURN_STR(smart_str_extract(&seen)); }

ZEND_BEGIN_ARG_INFO(kNoArguments, 0)
ZEND_END_ARG_INFO()

static const zend_function_entry kFunctions[] = {PHP_FE(meddler_seen, kNoArguments) PHP_FE_END};

zend_module_entry meddler_module_entry = {STANDARD_MODULE_HEADER,    "meddler", kFunctions,
                                          PHP_MINIT(meddler),        NULL,      PHP_RINIT(meddler),
                                          PHP_RSHUTDOWN(meddler),    NULL,      "1",
                                          STANDARD_MODULE_PROPERTIES};

ZEND_GET_MODULE(meddler)
