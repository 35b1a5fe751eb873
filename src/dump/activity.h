#pragma once

#include <cstdint>

// The words in which a sample is described, which the sampler and the dump share.
namespace tusk::dump {

// What the processor was doing for a line.
enum class Activity : uint8_t {
  Engine,  // A routine of the engine's or of Tusk's that is none of the following.
  Compiled,
  Interpreter,
  Builtin,
  Memory,     // Allocating and freeing.
  ArrayCopy,  // Copying an array that has other owners, before a write.
  Collector,
  Backtrace,  // That of a new exception.
  Parsing,    // PHP's own compiler.
  Compiling,  // Tusk's.
};

// What keeps a function, or a part of it, in the interpreter.
enum class Obstacle : uint8_t {
  None,
  Size,      // tusk.max_function_size
  Excluded,  // tusk.exclude, tusk.only or a crash
  TopLevel,  // Top-level code that Tusk does not watch.
  FullCache,
  GivenUp,   // It could not be compiled, or was slower when compiled.
  Uncached,  // Opcache does not hold it, so a server's code for it lasts for one request.
};

}  // namespace tusk::dump
