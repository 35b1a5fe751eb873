// PHP as a library, in the way of FrankenPHP: see main.cpp.
#pragma once

#include <atomic>
#include <string>

namespace host {

struct Server {
  int listener = -1;
  std::string root;
  std::string worker;  // The script of worker mode, or empty for classic mode.
  std::string ini;
  int threads = 1;
  int scriptsPerThread = 0;  // After so many a thread ends; 0 is never.
  std::atomic<bool> isDraining = false;
};

// These two must be called on one thread, which serves nothing.
bool startPhp(Server& server);
void stopPhp();

// Makes the calling thread one of PHP's, until it has had its share or the server drains.
void serve();

}  // namespace host
