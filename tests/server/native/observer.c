// A PHP extension that counts calls through the observer API.
#include <php.h>
#include <zend_observer.h>

static zend_long calls;

static void onCall(zend_execute_data* frame) { ++calls; }

static zend_observer_fcall_handlers chooseHandlers(zend_execute_data* frame) {
  const bool isWatched = frame->func->type == ZEND_USER_FUNCTION;
  return (zend_observer_fcall_handlers){isWatched ? onCall : NULL, NULL};
}

static PHP_MINIT_FUNCTION(observer) {
  zend_observer_fcall_register(chooseHandlers);
  return SUCCESS;
}

static PHP_FUNCTION(observed_calls) {
  RETVAL_LONG(calls);
  calls = 0;
}

ZEND_BEGIN_ARG_INFO(kNoArguments, 0)
ZEND_END_ARG_INFO()

static const zend_function_entry kFunctions[] = {PHP_FE(observed_calls, kNoArguments) PHP_FE_END};

zend_module_entry observer_module_entry = {STANDARD_MODULE_HEADER,
                                           "observer",
                                           kFunctions,
                                           PHP_MINIT(observer),
                                           NULL,
                                           NULL,
                                           NULL,
                                           NULL,
                                           "1",
                                           STANDARD_MODULE_PROPERTIES};

ZEND_GET_MODULE(observer)
