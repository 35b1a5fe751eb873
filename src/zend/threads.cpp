#include "zend/threads.h"

// The module's own copy of the engine's pointer to the thread's globals.
#ifdef ZTS
extern "C" {
ZEND_TSRMLS_CACHE_DEFINE()
}
#endif
