#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "profile/function_record.h"
#include "translate/state/value.h"
#include "zend/oplines.h"

// Invariants:
// - A slot that is not listed is in memory. So is a local that other code can reach by name.
// - Memory never holds a counted value that a local has let go of, since a bailout gives no
// warning.
// - Whatever runs PHP code first gets all the pending stores: by flush(), or in its ir::State.
namespace tusk::translate {

// A place on the VM's stack.
struct StackTop {
  Instr* address = nullptr;  // Null if only EG(vm_stack_top) knows.
  Instr* base = nullptr;     // The address is base + offset.
  int32_t offset = 0;
  // base + n, which a guard has found to lie within the stack. Later pushes raise n.
  Instr* room = nullptr;
};

// What is known of a frame for as long as it exists.
struct Frame {
  enum class Owns : uint8_t { Nothing, This, Closure };

  Instr* address = nullptr;
  // The engine or a caller has written the header, and the members down to `passed` are not set.
  bool external = false;
  Instr* func = nullptr;
  Instr* self = nullptr;  // $this, or else the called class.
  Instr* callInfo = nullptr;
  Instr* returnValue = nullptr;
  Owns owns = Owns::Nothing;
  uint32_t passed = 0;
  uint32_t gaps = 0;  // A bit for each of those that names have passed over.

  // A function with the same code and parameters, if one is known.
  const zend_function* signature = nullptr;
  bool exactFunction = false;  // It is the very function, so its scope holds too.
  uint32_t locals = 0;         // The slots that are locals once the frame runs.
  bool dynamicScope = false;
};

enum class HeaderWord : uint8_t { Opline, Call, ReturnValue, Func, This, Info, Count, Previous };

// A frame on the stack at one point of the translation.
struct StackEntry {
  enum class Phase : uint8_t {
    Pending,  // Its arguments are being sent.
    Called,   // A compiled callee is about to take it over.
    Running,
    Leaving,  // Its locals are being released, and the engine no longer sees it.
  };

  const Frame* frame = nullptr;
  Phase phase = Phase::Pending;
  bool sendsByReference = false;
  const zend_op* opline = nullptr;
  Type selfType;  // Object if there surely is a $this.
  StackTop below;
  std::array<Instr*, 8> stored{};  // What each HeaderWord is known to hold in memory.

  Instr*& storedWord(HeaderWord word) { return stored[static_cast<int>(word)]; }
};

// A slot about which something is known. Any other slot is in memory.
struct Slot {
  uint32_t depth;  // Of its frame in the stack.
  uint32_t offset;
  Value value;  // Either half is null until it is loaded.
  // While the slot is dirty, what memory holds instead; empty for garbage.
  Type stale;
  bool payloadDirty = false;
  bool tagDirty = false;
  // A bare payload of this width, such as a piece of a rope or the position of a foreach.
  bool bare = false;
  Width width = Width::Bits64;

  bool isDirty() const { return payloadDirty || tagDirty; }
  Type inMemory() const { return isDirty() ? stale : value.type; }
};

// The VM's state at one point of the translation: the values of slots and frame headers, and which
// of them memory does not hold yet. A store is put off until the engine may look.
class VmState {
 public:
  enum class Audience : uint8_t {
    Engine,
    Callee,  // A compiled one, which sets the executor's globals itself.
  };

  Slot* find(uint32_t depth, uint32_t offset);
  // Adds the slot, with this type, if nothing is known of it.
  Slot& slot(uint32_t depth, uint32_t offset, Type unknownType);
  void loadTag(Builder& b, Slot& slot) const;
  void load(Builder& b, Slot& slot) const;
  // Does not release what the slot held.
  void set(Builder& b, uint32_t depth, uint32_t offset, const Value& value);
  void setBare(uint32_t depth, uint32_t offset, Instr* payload, Width width);
  Instr* bare(Builder& b, uint32_t depth, uint32_t offset, Width width);
  // Forgets whatever lies in these bytes, without storing it.
  void drop(uint32_t depth, uint32_t offset, uint32_t bytes = sizeof(zval));
  // Notes a type that a guard has shown, in every slot that holds the value.
  void refine(Builder& b, const Value& value, Type type);

  // The stores that would bring memory up to date.
  void listPendingStores(Builder& b, std::vector<ir::Writeback>& stores);
  void flush(Builder& b, Audience audience = Audience::Engine);
  void flushHeaders(Builder& b, Audience audience = Audience::Engine);
  void flush(Builder& b, Slot& slot) const;
  void flushTag(Builder& b, Slot& slot) const;
  // After a call that keeps no register, loading a value again is cheaper than spilling it.
  void forgetLoadedValues();
  // Before a loop, whose body may bring header words up to date.
  void forgetOutdatedWords(Builder& b);
  // After other PHP code may have run.
  void forgetVisibleLocals();

  void pop();
  bool hasFramesOf(const VmState& other) const {
    return std::ranges::equal(stack, other.stack, {}, &StackEntry::frame, &StackEntry::frame);
  }
  uint32_t runningDepth() const;
  bool isLocal(const Slot& slot) const;
  ZvalField fieldOf(const Slot& slot) const;
  bool isVisibleLocal(const Slot& slot) const {
    return isLocal(slot) && stack[slot.depth].frame->dynamicScope;
  }

  std::vector<StackEntry> stack;
  std::vector<Slot> slots;
  StackTop top;
  Instr* storedCurrent = nullptr;  // What EG(current_execute_data) is known to hold.
  Instr* storedTop = nullptr;
  // EG(current_execute_data) may point at a frame as high as this in the stack.
  uint32_t highestCurrent = 0;
  // The current opline has run code that may have got at the locals; see Env::leaveIfExposed().
  bool mayBeExposed = false;

 private:
  template <typename Visit>
  void forEachHeaderWord(Builder& b, Audience audience, Visit visit);
};

}  // namespace tusk::translate
