#pragma once

#include <string>

#include "zend/engine.h"

namespace tusk::extension {

// The figures of a status that hold for the whole server, in Prometheus's text format.
std::string metricsOf(const zval& status);

}  // namespace tusk::extension
