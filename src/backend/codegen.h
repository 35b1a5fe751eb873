#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backend/sync_point.h"
#include "ir/unit.h"

namespace tusk::backend {

// Compiled code's convention: it is entered by a native call, on a stack aligned as for C, with its
// PHP frame in the register where the interpreter has it. It keeps that and the stack pointer, and
// returns a WordPair. It may change every register that the allocator has.

// Where code and data will live. All of it lies within 2 GB of each other and of the stubs.
struct Placement {
  std::span<uint8_t> hot;  // The free room of each area; nothing is written there.
  std::span<uint8_t> cold;
  std::span<uint8_t> data;  // Read-only for compiled code: sync records, constants, jump tables.
};

// The addresses of the routines that all translations share.
struct Stubs {
  const void* exit = nullptr;
  // Each of these has a second form, at index 1, that also keeps the doubles.
  const void* slowCall[2] = {};
  const void* resolve[2] = {};
  const void* release[2] = {};
  const void* freeString[2] = {};
};

// An address in the code or the data of the translation that has entered the stub at `address`.
const void* callerOfStub(const Stubs& stubs, const void* address, uintptr_t frame);

struct StubCode {
  std::vector<uint8_t> bytes;
  Stubs stubs;
};

struct RootBufferPlace {
  bool followsThreadPointer;
  int64_t address;
};

// Assembles the stubs to be copied to `address`. Given the collector's buffer, they add most roots
// to it themselves.
StubCode generateStubs(const uint8_t* address, const SyncHandlers& handlers,
                       std::optional<RootBufferPlace> roots = {});

// From here to the next mark in the same area, the code came from this Instr::origin.
struct OriginMark {
  const uint8_t* address;
  uint32_t origin;
};

// Bytes to be copied to the start of each of the Placement's spans.
struct MachineCode {
  bool fits(const Placement& placement) const {
    return hot.size() <= placement.hot.size() && cold.size() <= placement.cold.size() &&
           data.size() <= placement.data.size();
  }
  std::vector<uint8_t> hot;
  std::vector<uint8_t> cold;
  std::vector<uint8_t> data;
  const uint8_t* entry = nullptr;
  std::vector<OriginMark> origins;  // Those of the hot area, then those of the cold one.
  uint32_t frameBytes = 0;          // Of native stack.
};

// For code that several threads run. It is entered with the ThreadPointer in the register of the
// interpreter's opline, and keeps that.
struct ThreadModel {
  // A Resolve's word lies imm bytes into a table, whose address is this far behind that pointer.
  int32_t resolveTable;
};

struct CodegenOptions {
  bool verify = false;                                     // Checks the register allocation.
  std::function<void(std::string_view phase)> afterPhase;  // For timers. May be empty.
  bool baselineProcessor = false;  // Uses no optional instruction, whatever the processor has.
  // A release that needs no slow path takes it all the same, with null for its value.
  bool stressesReleases = false;
  std::optional<ThreadModel> threads = {};
  // Without a ThreadModel: what that register holds at each entry, for a target that can spare it.
  const void* anchor = nullptr;
};

// Lowers, allocates registers and assembles. The result is of no use unless it fits the placement.
// Throws std::runtime_error if the unit is past a limit of the back end.
MachineCode generateCode(ir::Unit& unit, const Placement& placement, const Stubs& stubs,
                         const CodegenOptions& options);

// One line an instruction, for code that runs at `address`.
std::string disassemble(std::span<const uint8_t> code, const uint8_t* address);

}  // namespace tusk::backend
