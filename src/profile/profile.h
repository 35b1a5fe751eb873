#pragma once

#include <cstdint>
#include <span>

#include "cache/racy.h"
#include "ir/type.h"
#include "profile/admitted.h"
#include "zend/classes.h"

// What has been seen of a function while it ran in the interpreter. Workers write profiles without
// locks. That is safe because each word is written whole, a compilation reads only a copy
// (snapshot.h), and compiled code guards whatever it takes from there.
namespace tusk::profile {

using cache::Published;
using cache::Racy;

// The kinds of value that an operand has held.
class Seen {
 public:
  Seen() = default;
  explicit Seen(uint16_t bits) : bits_{bits} {}
  uint16_t bits() const { return bits_; }
  // Looks through references and Indirects.
  void add(const zval& value);
  void add(ir::Type type) { bits_ = bits_ | type.bits() | kDirect; }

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

  Seen without(ir::Type type) const { return Seen(bits_ & ~type.bits()); }

 private:
  static constexpr uint16_t kDirect = 1 << 11;
  static constexpr uint16_t kPacked = 1 << 13;
  static constexpr uint16_t kHash = 1 << 14;

  Racy<uint16_t> bits_;
};

// Stands among the scopes of a function for code that runs outside any class.
inline constexpr char kNoScope = 0;

// An entry of Targets: a class, a function, or else the record of a function that has no lasting
// address (a closure, say), with its lowest bit set.
class Target {
 public:
  Target() = default;
  Target(Admitted<zend_class_entry> ce) : bits_{ce.get()} {}
  Target(Admitted<zend_function> function) : bits_{function.get()} {}
  Target(Admitted<FunctionRecord> record)
      : bits_{reinterpret_cast<const char*>(record.get()) + 1} {}

  // These two stand for what `owner` may point to of the thing, and are empty if that is nothing.
  static Target of(const zend_class_entry& ce, const FunctionRecord& owner);
  static Target of(const zend_function& function, const FunctionRecord& owner);

  static Target noScope() { return Target{&kNoScope}; }
  // For one that exists, but that the function's code may not point to.
  static Target other();

  const void* bits() const { return bits_; }
  bool isEmpty() const { return bits_ == nullptr; }
  bool operator==(const Target&) const = default;

 private:
  explicit Target(const void* bits) : bits_{bits} {}

  const void* bits_ = nullptr;
};

// The first few classes or callees of an opline.
class Targets {
 public:
  static constexpr int kLimit = 4;

  struct Entry {
    Published<const void*> target;
    Racy<uint32_t> count;
  };

  void add(Target target, uint32_t count = 1);
  void remove(size_t index);
  // A copy that counts among `others` the targets that fail the test.
  template <typename Test>
  Targets keeping(Test passes) const {
    const Targets all = *this;
    Targets kept;
    kept.others = all.others;
    for (Entry* next = kept.entries_; const Entry& entry : all.known()) {
      if (passes(entry.target)) {
        *next++ = entry;
      } else {
        kept.others += entry.count;
      }
    }
    return kept;
  }
  std::span<const Entry> known() const;

  // The target, if there has been no other.
  const void* only() const {
    return others == 0 && entries_[1].target == nullptr ? entries_[0].target.get() : nullptr;
  }

  Racy<uint32_t> others;  // Those past the limit, and those that compiled code may not point to.

 private:
  Entry entries_[kLimit] = {};
};

// What a target among callees stands for.
struct Callee {
  static Callee from(const void* target);

  const zend_function* function = nullptr;
  const FunctionRecord* record = nullptr;
};

enum class Saw : uint8_t {
  UsedResult = 1,  // For a return, as is the next.
  UnusedResult = 2,
  // A property that is dynamic, magic or hooked, or an object that has a built-in class's handlers.
  // For `clone`, an object that takes more than a copy.
  Undeclared = 4,
  OwnMethodLookup = 8,  // An object with a get_method handler of its own.
  // The next two are not saved.
  Blame = 16,           // Its failures have led to a new version.
  Destructor = 32,      // It has let go of an object that has one, or whose class is built in.
  FixedArray = 64,      // An element of an SplFixedArray. That of any other object is Undeclared.
  NoAccessor = 128,     // Such an access, which is not for a method in PHP to answer.
  UnusualCallee = 128,  // Since a method call's first miss, one that the class cache would refuse.
};

struct OplineProfile {
  static constexpr uint8_t kVariedPosition = 0xff;

  Racy<uint32_t> count;
  Seen op1;
  Seen op2;
  Seen data;     // OP_DATA's operand.
  Seen element;  // The element or property that it reads or overwrites, or else its result.
  // 1 + the bucket in which a constant key has always been, or the length of an unpacked list.
  Racy<uint8_t> position;
  Racy<uint8_t> misses;  // How often a guard failed here for a cause that the types do not show.
  Racy<uint8_t> sights;
  Published<Targets*> targets;

  bool saw(Saw what) const { return (sights & static_cast<uint8_t>(what)) != 0; }
  void note(Saw what, bool isSeen = true) {
    const uint8_t others = sights & ~static_cast<uint8_t>(what);
    if (saw(what) != isSeen) sights = others | (isSeen ? static_cast<uint8_t>(what) : 0);
  }
  const Targets& targetsOrNone() const;
};

// The types of a function's first locals at the head of a loop.
struct LoopProfile {
  static constexpr uint32_t kLocalLimit = 256;

  uint32_t header;  // These three are opline indexes.
  uint32_t first;
  uint32_t last;
  Racy<uint32_t> entries;
  Seen* onEntry;
  Seen* onBackEdge;
};

const LoopProfile* loopAt(std::span<const LoopProfile> loops, uint32_t header);

struct FunctionProfile {
  OplineProfile* oplines;
  std::span<LoopProfile> loops;
  Targets scopes;
  Racy<uint32_t> mostArguments;
  uint32_t bodyStart;
  Racy<bool> sawClosure = false;  // The function has run as a closure, which a named one can too.
  Racy<bool> isRecording = true;  // One that was saved is not, until a guard fails.
};

}  // namespace tusk::profile
