#include "translate/state/vm_state.h"

#include <algorithm>

namespace tusk::translate {
namespace {

using Phase = StackEntry::Phase;

// By HeaderWord.
constexpr Field kHeaderFields[] = {
    field::kFrameOpline, field::kFrameCall, field::kFrameReturnValue, field::kFrameFunc,
    field::kFrameThis,   field::kFrameInfo, field::kFrameCount,       field::kFramePrevious};

Field bareFieldOf(const Slot& slot) {
  return (slot.width == Width::Bits64 ? field::kBareWord : field::kBareHalf).plus(slot.offset);
}

}  // namespace

Slot* VmState::find(uint32_t depth, uint32_t offset) {
  const auto found = std::ranges::find_if(
      slots, [&](const Slot& slot) { return slot.offset == offset && slot.depth == depth; });
  return found != slots.end() ? &*found : nullptr;
}

Slot& VmState::slot(uint32_t depth, uint32_t offset, Type unknownType) {
  if (Slot* known = find(depth, offset); known != nullptr && !known->bare) return *known;
  drop(depth, offset, kExtraOffset);
  return slots.emplace_back(Slot{depth, offset, Value{nullptr, nullptr, unknownType}, {}});
}

bool VmState::isLocal(const Slot& slot) const {
  return !slot.bare && zend::slotNumber(slot.offset) < stack[slot.depth].frame->locals;
}

ZvalField VmState::fieldOf(const Slot& slot) const {
  const ZvalField kind = isVisibleLocal(slot) ? field::kVisibleLocal
                         : isLocal(slot)      ? field::kLocal
                                              : field::kTemporary;
  return kind.plus(slot.offset);
}

void VmState::loadTag(Builder& b, Slot& slot) const {
  if (slot.value.tag != nullptr || slot.bare) return;
  Instr* frame = stack[slot.depth].frame->address;
  slot.value.tag = translate::loadTag(b, frame, fieldOf(slot), slot.value.type).tag;
}

void VmState::load(Builder& b, Slot& slot) const {
  loadTag(b, slot);
  if (slot.value.payload != nullptr) return;
  Instr* frame = stack[slot.depth].frame->address;
  if (slot.bare) {
    slot.value.payload = b.load(frame, bareFieldOf(slot));
  } else {
    slot.value = loadPayload(b, slot.value, frame, fieldOf(slot));
  }
}

void VmState::set(Builder& b, uint32_t depth, uint32_t offset, const Value& value) {
  const bool local = zend::slotNumber(offset) < stack[depth].frame->locals;
  Slot& target = slot(depth, offset, local ? types::Stored : Type{});
  // A temporary is dead before it is set, and nothing keeps what a dead slot holds.
  target.stale = local ? target.inMemory() : Type{};
  target.value = value;
  target.payloadDirty = !value.type.is(types::TagOnly);
  target.tagDirty = tagOf(value.type) < 0 || tagOf(value.type) != tagOf(target.stale);
  // Running out of memory prints a backtrace and runs shutdown functions, with no warning that
  // would let us store first. So memory never holds a stale pointer in a local.
  if (local && (target.stale.mayBe(types::Counted) || isVisibleLocal(target))) flush(b, target);
}

void VmState::setBare(uint32_t depth, uint32_t offset, Instr* payload, Width width) {
  drop(depth, offset, ir::bytesOf(width));
  slots.push_back({depth, offset, {payload, nullptr, types::Long}, {}, true, false, true, width});
}

Instr* VmState::bare(Builder& b, uint32_t depth, uint32_t offset, Width width) {
  Slot* known = find(depth, offset);
  if (known == nullptr) {
    setBare(depth, offset, nullptr, width);
    known = &slots.back();
    known->payloadDirty = false;
  }
  load(b, *known);
  return known->value.payload;
}

void VmState::drop(uint32_t depth, uint32_t offset, uint32_t bytes) {
  std::erase_if(slots, [&](const Slot& slot) {
    const uint32_t size = slot.bare ? ir::bytesOf(slot.width) : kExtraOffset;
    return slot.depth == depth && slot.offset < offset + bytes && offset < slot.offset + size;
  });
}

void VmState::refine(Builder& b, const Value& value, Type type) {
  const auto isSame = [](const Instr* mine, const Instr* theirs) {
    return mine != nullptr && mine == theirs && !mine->isConst();
  };
  const bool hasClass = type.baseClass() != nullptr;
  for (Slot& slot : slots) {
    if (slot.bare) continue;
    // Two values may share a tag without being the same, but then their kinds are the same.
    if (isSame(slot.value.tag, value.tag)) slot.value = narrow(b, slot.value, Type{type.bits()});
    if (hasClass && isSame(slot.value.payload, value.payload)) {
      slot.value.type = slot.value.type & (type | (types::Any - types::Object));
    }
  }
}

// Visits each word that the engine may read, with what it must hold and what it is known to hold.
template <typename Visit>
void VmState::forEachHeaderWord(Builder& b, Audience audience, Visit visit) {
  Instr* running = nullptr;
  Instr* pending = b.constant(0);
  for (size_t depth = 0; depth < stack.size(); ++depth) {
    StackEntry& entry = stack[depth];
    const Frame& frame = *entry.frame;
    const auto word = [&](HeaderWord which, Instr* value) {
      visit(frame.address, kHeaderFields[static_cast<int>(which)], value, entry.storedWord(which));
    };
    if (entry.phase == Phase::Leaving) {
      running = b.load(frame.address, field::kOwnPrevious);
      continue;
    }
    if (!frame.external) {
      word(HeaderWord::Func, frame.func);
      word(HeaderWord::This, frame.self);
      word(HeaderWord::Info, entry.sendsByReference
                                 ? b.emit(Op::Or, frame.callInfo, ZEND_CALL_SEND_ARG_BY_REF)
                                 : frame.callInfo);
      word(HeaderWord::Count, b.constant(frame.passed));
      word(HeaderWord::Previous, entry.phase == Phase::Pending ? pending : running);
      if (entry.phase != Phase::Pending) word(HeaderWord::ReturnValue, frame.returnValue);
    }
    pending = frame.address;
    if (entry.phase != Phase::Running) continue;
    size_t innermost = depth;
    while (innermost + 1 < stack.size() && stack[innermost + 1].phase == Phase::Pending)
      ++innermost;
    word(HeaderWord::Opline, b.pointer(entry.opline));
    word(HeaderWord::Call, innermost > depth ? stack[innermost].frame->address : b.constant(0));
    running = frame.address;
    pending = b.constant(0);
  }
  if (audience == Audience::Callee) return;
  const Builder::Place current = b.placeOf(field::kCurrentFrame);
  visit(current.base, current.field, running, storedCurrent);
  if (top.address == nullptr) return;
  const Builder::Place stackTop = b.placeOf(field::kStackTop);
  visit(stackTop.base, stackTop.field, top.address, storedTop);
}

void VmState::listPendingStores(Builder& b, std::vector<ir::Writeback>& stores) {
  stores.clear();
  const auto add = [&](Instr* base, Instr* value, int32_t offset, Width width) {
    // The stores to an inlined callee's frame are then fixed too.
    if (base->is(Op::Add) && base->args[0]->is(Op::FramePointer) && base->args[1]->isConst()) {
      offset += static_cast<int32_t>(base->args[1]->imm);
      base = base->args[0];
    }
    stores.push_back({base, value, offset, width});
  };
  forEachHeaderWord(b, Audience::Engine, [&](Instr* base, Field word, Instr* value, Instr* stored) {
    if (value != stored) add(base, value, word.offset, word.width);
  });
  for (const Slot& slot : slots) {
    if (!slot.isDirty() || stack[slot.depth].phase == Phase::Leaving) continue;
    Instr* frame = stack[slot.depth].frame->address;
    const auto offset = static_cast<int32_t>(slot.offset);
    if (slot.payloadDirty && !slot.value.type.is(types::TagOnly))
      add(frame, slot.value.payload, offset, slot.width);
    const Field tag = field::kTemporary.plus(offset).tag();
    if (slot.tagDirty) add(frame, slot.value.tag, tag.offset, tag.width);
  }
}

void VmState::flush(Builder& b, Audience audience) {
  flushHeaders(b, audience);
  for (Slot& slot : slots) flush(b, slot);
}

void VmState::flushHeaders(Builder& b, Audience audience) {
  forEachHeaderWord(b, audience, [&](Instr* base, Field word, Instr* value, Instr*& stored) {
    if (std::exchange(stored, value) != value) b.store(base, word, value);
  });
  highestCurrent = runningDepth();
}

void VmState::flush(Builder& b, Slot& slot) const {
  if (slot.payloadDirty && !slot.value.type.is(types::TagOnly)) {
    b.store(stack[slot.depth].frame->address,
            slot.bare ? bareFieldOf(slot) : fieldOf(slot).payload(), slot.value.payload);
  }
  slot.payloadDirty = false;
  flushTag(b, slot);
}

void VmState::flushTag(Builder& b, Slot& slot) const {
  if (slot.tagDirty) {
    b.store(stack[slot.depth].frame->address, fieldOf(slot).tag(), slot.value.tag);
  }
  slot.tagDirty = false;
  slot.stale = slot.value.type;
}

void VmState::forgetLoadedValues() {
  for (Slot& slot : slots) {
    for (Instr** half : {&slot.value.payload, &slot.value.tag}) {
      if (*half != nullptr && !(*half)->has(ir::Floating)) *half = nullptr;
    }
    slot.value.target = field::kAnywhere;
    slot.value.literal = nullptr;
  }
}

void VmState::forgetOutdatedWords(Builder& b) {
  forEachHeaderWord(b, Audience::Engine, [](Instr*, Field, Instr* value, Instr*& stored) {
    if (value != stored) stored = nullptr;
  });
}

void VmState::forgetVisibleLocals() {
  if (!stack.front().frame->dynamicScope) return;
  std::erase_if(slots, [&](const Slot& slot) { return isVisibleLocal(slot); });
}

void VmState::pop() {
  top = stack.back().below;
  stack.pop_back();
  std::erase_if(slots, [&](const Slot& slot) { return slot.depth == stack.size(); });
}

uint32_t VmState::runningDepth() const {
  size_t depth = stack.size() - 1;
  while (depth > 0 && stack[depth].phase != Phase::Running) --depth;
  return depth;
}

}  // namespace tusk::translate
