#pragma once

#include "zend/engine.h"

// A stand-in runs in a built-in's frame in place of its handler, to which it leaves all but the
// usual cases.
namespace tusk::runtime {

struct StandIn {
  std::string_view name;  // With its class, if it is a method.
  zif_handler handler;
};

// These return null if the built-in has none of that kind.
zif_handler findStandInThatCallsBack(const zend_function& builtin);
zif_handler findStandInThatComputes(const zend_function& builtin);

}  // namespace tusk::runtime
