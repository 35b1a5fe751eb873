#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/processor.h"

// The ways in which profilers and debuggers learn of code that is made at run time.
namespace tusk::symbols {

struct Tools {
  bool perfMap = false;
  bool jitdump = false;
  bool gdb = false;
};

struct Symbol {
  std::string name;
  std::span<const uint8_t> code;
};

// These write /tmp/perf-PID.map and /tmp/jit-PID.dump, and do nothing if they cannot. One thread at
// a time may call them.
void addToPerfMap(const Symbol& symbol);
void addToJitdump(const Symbol& symbol);

// While this lives, gdb knows the code's name and how to unwind it.
class GdbEntry {
 public:
  GdbEntry(const Symbol& symbol, std::span<const backend::StackDepth> depths);
  // For backend::generateStubs()'s code, while it calls a handler.
  static GdbEntry forStubs(const Symbol& symbol);

 private:
  struct Registration;

  GdbEntry(const Symbol& symbol, const std::string& unwindRules);

  std::shared_ptr<Registration> registration_;
};

}  // namespace tusk::symbols
