#pragma once
#include "zend/engine.h"
inline long knob(const char* name, long value) {
  char key[32] = "t.";
  strcat(key, name);
  zend_long r;
  return cfg_get_long(key, &r) == SUCCESS ? r : value;
}
