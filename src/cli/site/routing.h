#pragma once

#include <string>

#include "cli/site/address.h"

namespace tusk::cli::site {

// What a web server with the usual rules for PHP does with an address.
struct Route {
  enum class Kind { Script, StaticFile, NoScript, Refused };

  Kind kind;
  std::string script = {};  // Its path below the document root, such as "/index.php".
  std::string pathInfo = {};
};

Route routeOf(const Address& address, const std::string& root);

}  // namespace tusk::cli::site
