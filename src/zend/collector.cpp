#include "zend/collector.h"

namespace tusk::zend {
namespace {

std::optional<ptrdiff_t> offset;

// The globals follow something that the engine exports: without threads a variable of the same
// source file, and with them the globals that are made just before. That much must be readable.
std::span<char> surroundings() {
#ifdef ZTS
  return {TSRMG_FAST_BULK_STATIC(core_globals_offset, char*) + sizeof(php_core_globals),
          sizeof(RootBuffer) + alignof(RootBuffer)};
#else
  constexpr size_t kBytes = 256;
  constexpr size_t kSmallestPage = 4096;
  // Volatile, or the compiler would hold the accesses to that variable's bounds.
  char* volatile start = reinterpret_cast<char*>(&gc_collect_cycles);
  return {start,
          std::min(kBytes, kSmallestPage - reinterpret_cast<uintptr_t>(start) % kSmallestPage)};
#endif
}

// Reads nothing through a pointer.
bool looksRight(const RootBuffer& buffer) {
  const auto isProtected = [&] { return *reinterpret_cast<const uint8_t*>(&buffer.isProtected); };
  zend_gc_status status;
  zend_gc_get_status(&status);
  if (buffer.threshold != status.threshold || buffer.count != status.num_roots ||
      buffer.firstFree != 0 || buffer.end != buffer.count + 1 || isProtected() != 0)
    return false;
  gc_protect(true);
  const bool follows = isProtected() == 1;
  gc_protect(false);
  return follows;
}

// The engine must do to two values just what the functions of the header would.
bool behavesRight(RootBuffer& buffer) {
  constexpr uint32_t kColour = RootBuffer::kSuspectColour;
  const RootBuffer before = buffer;
  zend_refcounted first{{1, {GC_ARRAY}}};
  zend_refcounted second = first;
  gc_possible_root(&first);
  gc_possible_root(&second);
  bool agrees = buffer.end == before.end + 2 && buffer.count == before.count + 2 &&
                GC_TYPE_INFO(&first) == ((before.end | kColour) << GC_INFO_SHIFT | GC_ARRAY) &&
                buffer.places[before.end] == reinterpret_cast<uintptr_t>(&first);
  gc_remove_from_buffer(&second);
  gc_remove_from_buffer(&first);
  agrees = agrees && buffer.firstFree == before.end && buffer.count == before.count &&
           buffer.places[before.end] == RootBuffer::linkTo(before.end + 1);
  if (agrees) buffer = before;
  return agrees;
}

}  // namespace

void examineCollector() {
  offset.reset();
  if (ZEND_DEBUG || gc_protected() || !gc_enabled()) return;
  const std::span<char> bytes = surroundings();
  for (size_t at = 0; at + sizeof(RootBuffer) <= bytes.size(); at += alignof(RootBuffer)) {
    auto& buffer = *reinterpret_cast<RootBuffer*>(&bytes[at]);
    if (!looksRight(buffer)) continue;
    if (behavesRight(buffer)) offset = &bytes[at] - reinterpret_cast<char*>(executorGlobals());
    return;
  }
}

void findThreadsRoots() {
  roots = offset
              ? reinterpret_cast<RootBuffer*>(reinterpret_cast<char*>(executorGlobals()) + *offset)
              : &unknownRoots;
}

std::optional<ptrdiff_t> rootBufferOffset() { return offset; }

}  // namespace tusk::zend
