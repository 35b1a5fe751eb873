#pragma once

#include "cli/subject.h"

// Ctrl-C ends the seconds of sampling early.
namespace tusk::cli::site {

// Warms a private pool up with the requests, and then samples it. 0 seconds stand for the default.
Inspection sampleRequests(const SiteOptions& site, const PhpChoice& php, int seconds);

// What a running pool does in so many seconds, or with 0 what it has done since its start. `folder`
// is one in which it may run a script; empty for that of temporary files.
Inspection samplePool(const std::string& socket, const std::string& folder, int seconds);

}  // namespace tusk::cli::site
