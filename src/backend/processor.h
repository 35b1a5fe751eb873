#pragma once

#include <ucontext.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// What the rest of Tusk must know of the processor, apart from making code for it.
namespace tusk::backend {

// Before any worker is forked. Returns why compiled code cannot run in this process, or nothing.
std::string prepareProcessor();
// Between writing code that other workers may run and publishing its address. Afterwards, whoever
// finds that address by a plain load also sees the code, and all that was written before it.
void synchronizeCores();

// Where a signal has stopped a thread.
struct Interruption {
  const void* instruction;
  uintptr_t stackPointer;
  const void* phpFrame;  // Only in the interpreter, in compiled code and in the stubs.
};

Interruption interruptionOf(const ucontext_t& context);
// Holds only while the function has yet to save or change anything.
uintptr_t returnAddressAtEntry(const ucontext_t& context);
// Whether the signal has ended a system call that was waiting.
bool wasWaiting(const ucontext_t& context);

// Registers by their numbers for unwinders.
struct DwarfRegisters {
  uint8_t phpFrame;
  uint8_t opline;
  uint8_t stubFrame;  // Points to a stub's SavedRegisters while its handler runs.
  uint8_t stackPointer;
  uint8_t returnAddress;
};

extern const DwarfRegisters kDwarf;
extern const uint16_t kElfMachine;

// From `offset` on, the stack pointer and the return address are so many bytes below where the
// caller had the stack pointer. A return address at 0 is still in its register.
struct StackDepth {
  uint32_t offset;
  uint32_t stackPointer;
  uint32_t returnAddress;
};

// For a debugger's unwinder. Reads one area of a translation, which may begin with its entry.
std::vector<StackDepth> findStackDepths(std::span<const uint8_t> code, uint32_t frameBytes,
                                        bool beginsWithEntry);

}  // namespace tusk::backend
