#include "sapi.h"

#include <php.h>

#include <SAPI.h>
#include <Zend/zend_exceptions.h>
#include <php_main.h>
#include <php_variables.h>

#include <cstdio>
#include <cstdlib>

#include "exchange.h"

namespace host {
namespace {

Server* server;
sapi_module_struct sapi;
zend_module_entry module;

// Not on the stack, since a bailout runs no destructors.
thread_local Exchange exchange;
thread_local std::string script;
thread_local bool isSapiActive;

bool awaitRequest() {
  while (!server->isDraining) {
    if (exchange.accept(server->listener)) return true;
  }
  return false;
}

void describeRequest() {
  SG(server_context) = &exchange;
  SG(sapi_headers).http_response_code = 200;
  SG(request_info).request_method = "GET";
  SG(request_info).request_uri = exchange.path.data();
  SG(request_info).query_string = exchange.query.data();
  SG(request_info).path_translated = script.data();
  isSapiActive = true;
}

void runScript() {
  describeRequest();
  if (php_request_startup() != SUCCESS) std::abort();
  zend_file_handle file;
  zend_stream_init_filename(&file, script.c_str());
  file.primary_script = true;
  php_execute_script(&file);
  zend_destroy_file_handle(&file);
  php_request_shutdown(nullptr);
  exchange.answer();
}

// The only extension that hears of a worker's requests.
zend_module_entry& filterModule() {
  return *static_cast<zend_module_entry*>(
      zend_hash_str_find_ptr(&module_registry, ZEND_STRL("filter")));
}

void beginWorkerRequest() {
  describeRequest();
  php_output_activate();
  sapi_activate();
  zend_set_timeout(EG(timeout_seconds), true);
  for (const char* name : {"_GET", "_POST", "_COOKIE", "_SERVER"}) {
    auto& global = *static_cast<zend_auto_global*>(
        zend_hash_str_find_ptr(CG(auto_globals), name, strlen(name)));
    global.armed = global.auto_global_callback(global.name);
  }
  zend_module_entry& filter = filterModule();
  if (filter.request_startup_func) filter.request_startup_func(filter.type, filter.module_number);
}

void endWorkerRequest() {
  php_output_end_all();
  zend_module_entry& filter = filterModule();
  filter.request_shutdown_func(filter.type, filter.module_number);
  php_output_deactivate();
  sapi_deactivate();
  isSapiActive = false;
  exchange.answer();
}

// host_handle_request(callable $handler): bool serves one request, unless the server drains.
ZEND_FUNCTION(host_handle_request) {
  zend_fcall_info call;
  zend_fcall_info_cache callee;
  if (zend_parse_parameters(ZEND_NUM_ARGS(), "f", &call, &callee) != SUCCESS) return;
  if (isSapiActive) endWorkerRequest();  // The one in which the script began.
  zend_unset_timeout();
  const bool hasRequest = awaitRequest();
  beginWorkerRequest();
  if (!hasRequest) RETURN_FALSE;

  zval result;
  call.retval = &result;
  zend_call_function(&call, &callee);
  zval_ptr_dtor(&result);
  if (EG(exception)) {
    if (zend_is_unwind_exit(EG(exception))) zend_bailout();
    zend_exception_error(EG(exception), E_ERROR);
  }
  endWorkerRequest();
  RETURN_TRUE;
}

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(kHandlerSignature, 0, 1, _IS_BOOL, 0)
ZEND_ARG_TYPE_INFO(0, handler, IS_CALLABLE, 0)
ZEND_END_ARG_INFO()

const zend_function_entry kFunctions[] = {ZEND_FE(host_handle_request, kHandlerSignature){}};

sapi_module_struct describeSapi() {
  static char name[] = "frankenphp";  // Opcache starts only for the names on its list.
  sapi_module_struct result{};
  result.name = result.pretty_name = name;
  result.sapi_error = zend_error;
  result.ub_write = [](const char* bytes, size_t count) {
    exchange.page.append(bytes, count);
    return count;
  };
  result.send_headers = [](sapi_headers_struct*) { return SAPI_HEADER_SENT_SUCCESSFULLY; };
  result.read_post = [](char*, size_t) -> size_t { return 0; };
  result.read_cookies = []() -> char* { return nullptr; };
  result.register_server_variables = [](zval* variables) {
    php_register_variable("SCRIPT_NAME", exchange.path.c_str(), variables);
  };
  result.log_message = [](const char* message, int) { std::fprintf(stderr, "%s\n", message); };
  result.php_ini_ignore = true;
  return result;
}

}  // namespace

bool startPhp(Server& options) {
  server = &options;
  sapi = describeSapi();
  module = {STANDARD_MODULE_HEADER,    "host", kFunctions, {}, {}, {}, {}, {}, "1",
            STANDARD_MODULE_PROPERTIES};
  php_tsrm_startup_ex(server->threads);
  sapi_startup(&sapi);
  sapi.ini_entries = server->ini.c_str();
  return php_module_startup(&sapi, &module) == SUCCESS;
}

void stopPhp() {
  php_module_shutdown();
  sapi_shutdown();
  tsrm_shutdown();
}

void serve() {
  ts_resource(0);
  const bool isWorker = !server->worker.empty();
  for (int count = 0; server->scriptsPerThread == 0 || count < server->scriptsPerThread; ++count) {
    if (isWorker ? server->isDraining.load() : !awaitRequest()) break;
    script = isWorker ? server->worker : server->root + exchange.path;
    runScript();
  }
  ts_free_thread();
}

}  // namespace host
