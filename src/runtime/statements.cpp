#include "runtime/statements.h"

#include "runtime/arrays.h"

namespace tusk::runtime {

void echo(const zend_string* text) {
  if (ZSTR_LEN(text) != 0) zend_write(ZSTR_VAL(text), ZSTR_LEN(text));
}

uintptr_t isConstantDefined(zend_string* name) {
  return findString(EG(zend_constants), name) != missingElement() ? 1 : 0;
}

}  // namespace tusk::runtime
