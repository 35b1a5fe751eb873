#pragma once

#include <string>

#include "zend/engine.h"

namespace spy {

// What happens at the beginning and the end of a function. A zval that is undefined does nothing.
struct Hook {
  bool logs = false;
  zend_long argumentIndex = 0;
  zval argument{};
  zval result{};
  zval before{};
  zval after{};
};

void registerObserver();
// Both take effect at once, also in a function that has run or is running. `name` is a function's,
// or "Class::method" with the class that declares it.
Hook& addHook(std::string_view name);
void removeHook(std::string_view name);
void endRequest();

}  // namespace spy
