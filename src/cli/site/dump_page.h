#pragma once

#include "cli/files.h"
#include "dump/dump.h"

namespace tusk::cli::site {

// A temporary script with which a pool gives its dump. It gives nothing to a request that has come
// through a web server.
class DumpPage {
 public:
  // It lies below this folder, or else the system's for temporary files. Any user may run it.
  explicit DumpPage(const std::string& parent = {});

  const std::string& folder() const { return directory_.path(); }
  dump::Dump fetch(const std::string& socket) const;

 private:
  TemporaryDirectory directory_;
  std::string script_;
};

}  // namespace tusk::cli::site
