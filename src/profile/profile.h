#pragma once

#include <cstdint>
#include <span>

#include "ir/type.h"
#include "zend/classes.h"

// What has been seen of a function while it ran in the interpreter. Workers write profiles without
// locks, which is safe since a profile is only a hint, and its pointers are written whole.
namespace tusk::profile {

struct FunctionRecord;

// The kinds of value that an operand has held.
class Seen {
 public:
  // Looks through references and Indirects.
  void add(const zval& value);
  void add(ir::Type type) { bits_ |= type.bits() | kDirect; }

  bool isEmpty() const { return bits_ == 0; }
  // The kinds behind any reference or Indirect.
  ir::Type content() const { return ir::Type{bits_} & (ir::types::Stored - ir::types::Reference); }
  bool reference() const { return (bits_ & ir::types::Reference.bits()) != 0; }
  bool nonReference() const { return (bits_ & kDirect) != 0; }
  // The kinds in the zval itself.
  ir::Type outer() const {
    return (nonReference() ? content() : ir::Type{}) | (ir::Type{bits_} & ir::types::Reference);
  }
  bool indirect() const { return (bits_ & ir::types::Indirect.bits()) != 0; }
  bool packedArray() const { return (bits_ & kPacked) != 0; }
  bool hashArray() const { return (bits_ & kHash) != 0; }

  Seen without(ir::Type type) const {
    Seen rest = *this;
    rest.bits_ &= ~type.bits();
    return rest;
  }

 private:
  static constexpr uint16_t kDirect = 1 << 11;
  static constexpr uint16_t kPacked = 1 << 13;
  static constexpr uint16_t kHash = 1 << 14;

  uint16_t bits_ = 0;
};

// The first few classes or callees of an opline.
struct Targets {
  static constexpr int kLimit = 4;

  struct Entry {
    const void* target;
    uint32_t count;
  };

  void add(const void* target);
  std::span<const Entry> known() const;
  // The target, if there has been no other.
  const void* only() const {
    return others == 0 && entries[1].count == 0 ? entries[0].target : nullptr;
  }

  Entry entries[kLimit];
  uint32_t others;  // Those past the limit, and those that compiled code may not point to.
};

// A callee is a zend_function, or else a record with its lowest bit set, where the function has no
// lasting address (a closure, say).
struct Callee {
  static Callee from(const void* target);
  const void* toTarget() const;

  const zend_function* function = nullptr;
  const FunctionRecord* record = nullptr;
};

struct OplineProfile {
  static constexpr uint8_t kVariedPosition = 0xff;

  uint32_t count;
  Seen op1;
  Seen op2;
  Seen data;         // OP_DATA's operand.
  Seen element;      // The element or property that it reads or overwrites, or else its result.
  uint8_t position;  // 1 + the bucket in which a constant key has always been.
  uint8_t misses;    // How often a guard failed here for a cause that the types do not show.
  bool sawUsedResult : 1;  // For a return.
  bool sawUnusedResult : 1;
  bool sawUndeclared : 1;  // A property that is dynamic, magic, hooked or a built-in class's own.
  Targets* targets;

  const Targets& targetsOrNone() const;
};

// The types of a function's first locals at the head of a loop.
struct LoopProfile {
  static constexpr uint32_t kLocalLimit = 256;

  uint32_t header;  // These three are opline indexes.
  uint32_t first;
  uint32_t last;
  uint32_t entries;
  Seen* onEntry;
  Seen* onBackEdge;
};

// Stands in FunctionProfile::scopes for code that runs outside any class.
inline constexpr char kNoScope = 0;

struct FunctionProfile {
  const LoopProfile* loopAt(uint32_t header) const;

  OplineProfile* oplines;
  const void** handlers;  // The interpreter's own, for each opline.
  std::span<LoopProfile> loops;
  Targets scopes;
  uint32_t mostArguments;
  uint32_t bodyStart;
  bool isRecording = true;  // One that was saved is not, until a guard fails.
};

}  // namespace tusk::profile
