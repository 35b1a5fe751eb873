#pragma once

#include <cstdint>
#include <string>

#include "backend/sync_point.h"

// What the tests need in the processor's own instructions. Each target's folder defines it.
namespace tusk::backend::testing {

// Of code.
extern const int kAlignment;

// Traps unless the code keeps its frame pointer.
extern "C" WordPair enterCompiledCode(const void* code, void* frame);
// Follows compiled code's convention, and does what runPhpFunction() does.
extern "C" void phpFunction();
// What compiled code finds in the thread's register, at its entry and after such a call.
extern "C" uint64_t threadRegister;

// All that a C function may change.
void overwriteCallerSavedRegisters();
// A line of a listing without the address that it leads to.
std::string withoutTarget(const std::string& instruction);

}  // namespace tusk::backend::testing
