#include <elf.h>

#include <algorithm>
#include <cstddef>
#include <mutex>

#include "backend/sync_record.h"
#include "symbols/bytes.h"
#include "symbols/symbols.h"

// gdb's interface for JITs: it stops in the function, and reads a list of object files in memory.
// PHP exports both, and gdb would read PHP's list even if Tusk had its own.
extern "C" {
struct JitCodeEntry {
  JitCodeEntry* next;
  JitCodeEntry* previous;
  const char* file;
  uint64_t size;
};

struct JitDescriptor {
  enum : uint32_t { kRegister = 1, kUnregister = 2 };

  uint32_t version;
  uint32_t action;
  JitCodeEntry* relevant;
  JitCodeEntry* first;
};

extern JitDescriptor __jit_debug_descriptor;
void __jit_debug_register_code();
}

namespace tusk::symbols {
namespace {

using backend::kDwarf;

// DWARF's call frame instructions.
constexpr uint8_t kAdvance = 0x04, kUnchanged = 0x08, kDefineFrame = 0x0c, kSavedAt = 0x80;

// LEB128, always three bytes long.
void appendNumber(std::string& bytes, uint32_t number) {
  appendRaw(bytes, static_cast<uint8_t>(number | 0x80), static_cast<uint8_t>(number >> 7 | 0x80),
            static_cast<uint8_t>(number >> 14));
}

void appendEntry(std::string& section, std::string body) {
  body.resize((body.size() + 4 + 7) / 8 * 8 - 4);
  appendRaw(section, static_cast<uint32_t>(body.size()));
  section += body;
}

std::string frameSectionFor(const Symbol& symbol, const std::string& rules) {
  // Version 1, no augmentation, code in bytes, and data in words downwards.
  const uint8_t header[] = {1, 0, 1, 0x78, kDwarf.returnAddress};
  std::string common;
  appendRaw(common, UINT32_MAX, header);
  std::string function;
  appendRaw(function, uint32_t{0}, symbol.code.data(), uint64_t{symbol.code.size()});
  std::string section;
  appendEntry(section, common);
  appendEntry(section, function + rules);
  return section;
}

std::string objectFileFor(const Symbol& symbol, const std::string& rules) {
  enum : uint16_t { kText = 1, kStrings, kSymbols, kFrames, kSectionCount };
  std::string strings{'\0'};
  const auto name = [&](const std::string& text) {
    strings.append(text.c_str(), text.size() + 1);
    return static_cast<uint32_t>(strings.size() - text.size() - 1);
  };
  std::string table;
  appendRaw(table, Elf64_Sym{},
            Elf64_Sym{name(symbol.name), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, kText, 0,
                      symbol.code.size()});
  const Elf64_Addr address = reinterpret_cast<uintptr_t>(symbol.code.data());
  Elf64_Shdr sections[kSectionCount] = {
      {},
      {name(".text"), SHT_NOBITS, SHF_ALLOC | SHF_EXECINSTR, address, 0, symbol.code.size(), 0, 0,
       1, 0},
      {name(".strtab"), SHT_STRTAB, 0, 0, 0, 0, 0, 0, 1, 0},
      {name(".symtab"), SHT_SYMTAB, 0, 0, 0, 0, kStrings, 1, 1, sizeof(Elf64_Sym)},
      {name(".debug_frame"), SHT_PROGBITS, 0, 0, 0, 0, 0, 0, 1, 0}};
  std::string contents;
  const auto fill = [&](int section, const std::string& bytes) {
    sections[section].sh_offset = sizeof(Elf64_Ehdr) + sizeof sections + contents.size();
    sections[section].sh_size = bytes.size();
    contents += bytes;
  };
  fill(kSymbols, table);
  fill(kFrames, frameSectionFor(symbol, rules));
  fill(kStrings, strings);

  Elf64_Ehdr header{};
  std::ranges::copy(std::initializer_list<uint8_t>{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                                                   ELFDATA2LSB, EV_CURRENT},
                    header.e_ident);
  header.e_type = ET_REL;
  header.e_machine = backend::kElfMachine;
  header.e_version = EV_CURRENT;
  header.e_shoff = header.e_ehsize = sizeof header;
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = kSectionCount;
  header.e_shstrndx = kStrings;
  std::string file;
  appendRaw(file, header, sections);
  return file + contents;
}

// The caller's stack pointer is `bytes` above `base`, and the return address so far below that.
void appendFrameRule(std::string& rules, uint8_t base, uint32_t bytes, uint32_t returnAddress) {
  appendRaw(rules, kDefineFrame, base);
  appendNumber(rules, bytes);
  if (returnAddress == 0) return appendRaw(rules, kUnchanged, kDwarf.returnAddress);
  appendRaw(rules, static_cast<uint8_t>(kSavedAt | kDwarf.returnAddress));
  appendNumber(rules, returnAddress / 8);
}

std::string rulesFor(std::span<const backend::StackDepth> depths) {
  std::string rules;
  for (uint32_t offset = 0; const backend::StackDepth& depth : depths) {
    appendRaw(rules, kAdvance, depth.offset - offset);
    appendFrameRule(rules, kDwarf.stackPointer, depth.stackPointer, depth.returnAddress);
    offset = depth.offset;
  }
  return rules;
}

// A thread's entries go when it ends.
std::mutex listMutex;

void tellGdb(uint32_t action, JitCodeEntry& entry) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.relevant = &entry;
  __jit_debug_register_code();
}

}  // namespace

struct GdbEntry::Registration {
  explicit Registration(std::string objectFile)
      : file{std::move(objectFile)}, entry{nullptr, nullptr, file.data(), file.size()} {
    const std::lock_guard guard{listMutex};
    entry.next = __jit_debug_descriptor.first;
    if (entry.next != nullptr) entry.next->previous = &entry;
    __jit_debug_descriptor.first = &entry;
    tellGdb(JitDescriptor::kRegister, entry);
  }

  ~Registration() {
    const std::lock_guard guard{listMutex};
    (entry.previous != nullptr ? entry.previous->next : __jit_debug_descriptor.first) = entry.next;
    if (entry.next != nullptr) entry.next->previous = entry.previous;
    tellGdb(JitDescriptor::kUnregister, entry);
  }

  std::string file;
  JitCodeEntry entry;
};

GdbEntry::GdbEntry(const Symbol& symbol, const std::string& unwindRules)
    : registration_{std::make_shared<Registration>(objectFileFor(symbol, unwindRules))} {}

GdbEntry::GdbEntry(const Symbol& symbol, std::span<const backend::StackDepth> depths)
    : GdbEntry{symbol, rulesFor(depths)} {}

GdbEntry GdbEntry::forStubs(const Symbol& symbol) {
  using backend::SavedRegisters;
  std::string rules;
  appendFrameRule(rules, kDwarf.stubFrame, sizeof(SavedRegisters),
                  sizeof(SavedRegisters) - offsetof(SavedRegisters, returnAddress));
  return {symbol, rules};
}

}  // namespace tusk::symbols
