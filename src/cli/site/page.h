#pragma once

#include <array>
#include <string>

namespace tusk::cli::site {

// All that a request gives.
struct Page {
  enum Part { kBody, kHeaders, kErrors, kParts };

  std::string end;  // "status 200", or what became of the worker.
  bool isServed = false;
  std::array<std::string, kParts> parts = {};
};

}  // namespace tusk::cli::site
