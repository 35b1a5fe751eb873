#pragma once

#include "cli/php.h"
#include "cli/site/request_list.h"
#include "dump/dump.h"

namespace tusk::cli {

struct Inspection {
  dump::Dump dump;
  std::vector<std::string> notices = {};  // What a reader must know to judge the figures.
};

// What `tusk explain` and `tusk report` look into: a script, a dump, a list of requests or a pool.
struct Subject {
  // Adds all but the script's arguments, so that a command can add operands of its own.
  void addOptionsTo(Command& command);
  bool isSite() const { return !pool.empty() || site.isGiven(); }
  std::string title() const;
  // The files that it is known to read, or may.
  std::vector<std::string> inputs() const;
  Inspection inspect() const;

  Program program;
  site::SiteOptions site;
  std::string pool;
  bool isDump = false;
  int duration = 0;
};

}  // namespace tusk::cli
