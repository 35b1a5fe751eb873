#pragma once

#include <csignal>

namespace tusk::dump {

// Makes a command whose tusk.inspect_file is a folder write its dump, and then raise SIGTERM.
inline int stopSignal() { return SIGRTMAX - 2; }

}  // namespace tusk::dump
