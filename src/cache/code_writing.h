#pragma once

#include "cache/address_space.h"

// How code gets into executable pages, none of which is ever writable through the same mapping.
// All that writes throws std::system_error if the system refuses.
namespace tusk::cache {

enum class CodeWriting : uint8_t {
  // The pages are writable for a moment, and meanwhile no thread of this process may run in them.
  ByProtection,
  // They stay executable, and are mapped again, writable, for a moment. Only shared pages can be.
  BySecondMapping,
};

// ByProtection, unless the process may not make a page executable, as under systemd's
// MemoryDenyWriteExecute. That is quicker, and valgrind and QEMU know nothing else.
CodeWriting codeWritingForOneThread();

// What pages must be for this way of writing, even if they are a process's own.
inline Sharing sharingFor(CodeWriting writing) {
  return writing == CodeWriting::BySecondMapping ? Sharing::WithForks : Sharing::Private;
}

void writeCode(uint8_t* address, std::span<const uint8_t> code, CodeWriting writing);

// Changes whenever this process forks, in the parent and in the child.
uint32_t forkCount();
// Replaces shared, executable pages by ones that no other process has, with the same first bytes.
void unshareCode(std::span<uint8_t> pages, size_t keptBytes);

}  // namespace tusk::cache
