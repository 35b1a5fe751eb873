#include "translate/driver/loops.h"

#include <algorithm>

#include "translate/driver/work.h"
#include "translate/state/frames.h"

namespace tusk::translate {
namespace {

constexpr uint32_t kPeeledOplineLimit = 80;
constexpr size_t kLoopSlotLimit = 40;

struct LoopView {
  const region::Loop& loop;
  const region::BasicBlock& header;
  const zend_op& start;
  const profile::LoopProfile* seen;
  double trips;
};

LoopView viewOf(const Env& env, uint32_t number) {
  const region::FlowGraph& graph = *env.activation->graph;
  const region::Loop& loop = graph.loops[number];
  const region::BasicBlock& header = graph.blocks[loop.header];
  const profile::FunctionSnapshot& profile = env.function();
  const profile::LoopProfile* seen = profile::loopAt(profile.loops, header.first);
  const double entries = seen != nullptr ? std::max(seen->entries.get(), 1U) : 0;
  const double trips = seen != nullptr ? profile.oplines[header.first].count / entries : 4;
  return {loop, header, env.code().opcodes[header.first], seen, std::max(trips, 1.0)};
}

uint32_t profiledLocals(const Env& env, const LoopView& view) {
  if (view.seen == nullptr) return 0;
  return std::min<uint32_t>(env.code().last_var, profile::LoopProfile::kLocalLimit);
}

// Only types that one cheap test settles are kept.
Type widen(Type type) {
  if (type.isSingle() || type.is(types::Bool)) return type;
  if (type.is(types::Uncounted)) return types::Uncounted;
  if (type.is(types::Uncounted | types::String)) return types::Uncounted | types::String;
  return type.mayBe(types::Reference) ? types::Stored : types::Stored - types::Reference;
}

void requireAtHeader(Env& env, const zend_op& header, uint32_t depth, uint32_t offset, Type type) {
  Slot& slot = env.state.slot(depth, offset, types::Stored);
  if (slot.value.type.is(type)) return;
  env.state.loadTag(env.b, slot);
  const Value value = slot.value;
  env.b.guard(hasType(env.b, value, type), env.stateAt(header, ExitKind::Resume, ExitReason::Type));
  env.state.refine(env.b, value, type);
  Slot& guarded = env.state.slot(depth, offset, types::Stored);
  guarded.value = narrow(env.b, guarded.value, type);
}

// Whether the slot may differ from one iteration to the next.
bool varies(const Env& env, const LoopView& view, const Slot& slot) {
  if (env.state.isVisibleLocal(slot)) return true;
  if (slot.depth != env.activation->depth) return false;
  return slot.bare || view.loop.written.contains(zend::slotNumber(slot.offset));
}

bool isCarried(const Slot& slot) {
  return slot.value.payload != nullptr && slot.value.payload->is(Op::Param);
}

// Returns the type that each varying local has at the header.
std::map<uint32_t, Type> guardLocals(Env& env, const LoopView& view) {
  const uint32_t depth = env.activation->depth;
  // The profile has been wrong here again and again.
  const bool trusted = env.function().oplines[view.header.first].misses == 0;
  std::map<uint32_t, Type> varying;
  size_t guarded = 0;
  for (uint32_t local = 0; local < profiledLocals(env, view) && guarded < kLoopSlotLimit; ++local) {
    if (!view.loop.used.contains(local) || !trusted) continue;
    ++guarded;
    const uint32_t offset = zend::slotOffset(local);
    const Slot& slot = env.state.slot(depth, offset, types::Stored);
    const Type known = slot.value.type;
    const Type later = view.seen->onBackEdge[local].outer();
    const Type seen = later | view.seen->onEntry[local].outer();
    if (seen.isEmpty()) continue;
    Type type = widen(known.mayBe(seen) ? known & seen : known);
    if (varies(env, view, slot)) {
      type = widen(Type{(known.mayBe(seen) ? known & seen : known).bits()} | later);
      varying[offset] = type;
    } else if (!type.isSingle()) {
      continue;
    }
    requireAtHeader(env, view.start, depth, offset, type);
  }
  return varying;
}

}  // namespace

bool shouldPeel(Env& env, uint32_t loop) {
  const LoopView view = viewOf(env, loop);
  if (!env.job.options.peeling || !view.loop.innermost || view.loop.oplines > kPeeledOplineLimit ||
      view.trips < 3) {
    return false;
  }
  // A number that gets its type in the first iteration would otherwise be tested, or stored, in
  // all.
  for (uint32_t local = 0; local < profiledLocals(env, view); ++local) {
    const Type later = view.seen->onBackEdge[local].outer();
    if (view.loop.used.contains(local) && later.isSingle() && later.is(types::Number) &&
        !view.seen->onEntry[local].outer().is(later)) {
      return true;
    }
  }
  return false;
}

void openLoop(Env& env, uint32_t loop) {
  Builder& b = env.b;
  VmState& state = env.state;
  const LoopView view = viewOf(env, loop);
  const uint32_t depth = env.activation->depth;
  env.beginOpline(view.start, env.function().oplines[view.header.first]);
  const std::map<uint32_t, Type> varying = guardLocals(env, view);
  if (view.loop.makesCalls) reserveStack(env, 0);
  if (!b.reachable()) return;

  ir::Block* header = b.unit().newBlock();
  std::vector<Instr*> args;
  std::vector<Slot> kept;
  for (Slot& slot : state.slots) {
    const uint32_t number = zend::slotNumber(slot.offset);
    const bool used = slot.depth == depth && view.loop.used.contains(number);
    const auto typed = slot.depth == depth ? varying.find(slot.offset) : varying.end();
    const bool isPosition = slot.bare && used && slot.width == Width::Bits32;
    if (!varies(env, view, slot)) {
      state.flush(b, slot);
      if (used && slot.value.type.isSingle()) state.load(b, slot);
      kept.push_back(slot);
    } else if (isPosition || (typed != varying.end() && typed->second.isSingle() &&
                              typed->second.is(types::Number))) {
      state.load(b, slot);
      state.flushTag(b, slot);
      args.push_back(slot.value.payload);
      Slot& carried = kept.emplace_back(slot);
      carried.value.payload = b.unit().newParam(*header, slot.value.payload->rep);
      carried.payloadDirty = !state.isVisibleLocal(slot);
    } else {
      state.flush(b, slot);
      if (typed == varying.end()) continue;
      const Value unloaded{nullptr, nullptr, typed->second};
      kept.push_back({slot.depth, slot.offset, narrow(b, unloaded, typed->second), {}});
    }
  }
  if (env.job.options.showsLoops && state.storedCurrent != env.frame().address)
    state.flushHeaders(b);
  b.block()->hoistExit = env.exitBefore(ExitReason::Hoisted);
  header->weight = b.block()->weight * view.trips;
  header->cold = b.block()->cold && view.trips < 100;
  b.jump(header, args);
  b.setBlock(header);
  if (view.seen != nullptr) countWorkOfLoop(env, view.loop, *view.seen);

  state.slots = std::move(kept);
  state.forgetOutdatedWords(b);
  if (view.loop.makesCalls) state.storedCurrent = state.storedTop = nullptr;
  state.highestCurrent = depth;
  for (StackEntry& entry : std::span{state.stack}.subspan(depth)) {
    entry.storedWord(HeaderWord::Opline) = nullptr;
    if (view.loop.makesCalls) entry.storedWord(HeaderWord::Call) = nullptr;
  }
  env.activation->openLoops[loop] = {header, state};
}

void jumpBack(Env& env, uint32_t loop) {
  Builder& b = env.b;
  VmState& state = env.state;
  const LoopView view = viewOf(env, loop);
  OpenLoop& open = env.activation->openLoops.at(loop);
  for (const Slot& expected : open.state.slots) {
    if (!expected.bare && varies(env, view, expected) && b.reachable()) {
      requireAtHeader(env, view.start, expected.depth, expected.offset, expected.value.type);
    }
  }
  checkInterrupt(env, view.start);
  if (!b.reachable()) return;

  std::vector<Instr*> args;
  for (const Slot& expected : open.state.slots) {
    if (!isCarried(expected) || expected.value.payload->block != open.header) continue;
    if (expected.bare) state.bare(b, expected.depth, expected.offset, expected.width);
    Slot& slot = *state.find(expected.depth, expected.offset);
    state.load(b, slot);
    state.flushTag(b, slot);
    args.push_back(slot.value.payload);
    slot.payloadDirty = false;
  }
  for (Slot& slot : state.slots) state.flush(b, slot);
  // The header may be relying on memory for the top of the stack.
  if (open.state.top.address == nullptr && state.top.address != nullptr &&
      state.storedTop != state.top.address) {
    b.store(field::kStackTop, state.top.address);
  }
  b.jump(open.header, args);
}

void checkInterrupt(Env& env, const zend_op& next) {
  Builder& b = env.b;
  if (!b.reachable()) return;
  Instr* flag = b.load(field::kInterrupt);
  b.guard(b.isZero(flag), env.stateAt(next, ExitKind::Resume, ExitReason::Interrupt), true);
}

}  // namespace tusk::translate
