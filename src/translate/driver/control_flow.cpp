#include "translate/driver/control_flow.h"

#include <algorithm>
#include <ranges>

#include "translate/driver/loops.h"
#include "translate/driver/oplines.h"
#include "translate/driver/tracelets.h"

namespace tusk::translate {
namespace {

// Past this many instructions, the rest is left to the interpreter. That bounds a compile's time.
constexpr uint32_t kRegionBudget = 100000;
// A deeper loop is left to its own site, since each level keeps values alive in all those below.
constexpr size_t kOpenLoopLimit = 12;
// Keeps the work for each opline, and the size of each exit, bounded in a function with many slots.
constexpr size_t kTrackedSlotLimit = 48;
// Outside loops, more unstored locals than this would only be spilled, and burden every exit.
constexpr size_t kUnstoredLocalLimit = 8;

uint32_t countOf(const Env& env, uint32_t opline) { return env.function().oplines[opline].count; }

bool wasReached(const Env& env, uint32_t opline) {
  const zend_op& op = env.code().opcodes[opline];
  // The interpreter runs a row of these in one go, so the recorder sees only the first.
  if (op.opcode == ZEND_BIND_GLOBAL && opline > 0) return true;
  return countOf(env, opline) > 0;
}

void exitTo(Env& env, const zend_op& target, ExitReason reason) {
  if (reason == ExitReason::Unreached) env.b.block()->cold = true;
  env.b.terminate(Op::Exit, {}, env.stateAt(target, ExitKind::Resume, reason));
}

bool isOverBudget(Env& env) { return env.b.unit().instrIdLimit() > kRegionBudget; }

void limitUnstoredLocals(Env& env) {
  for (const Activation* each = env.activation; each != nullptr; each = each->caller) {
    if (each->graph != nullptr && each->graph->blocks[each->block].loop != region::kNone) return;
  }
  size_t unstored = 0;
  for (Slot& slot : env.state.slots | std::views::reverse) {
    const bool counts = slot.payloadDirty && slot.depth == 0 && slot.value.payload != nullptr &&
                        !slot.value.payload->isConst() && env.state.isLocal(slot);
    if (counts && ++unstored > kUnstoredLocalLimit) env.state.flush(env.b, slot);
  }
}

void limitTrackedSlots(Env& env) {
  std::vector<Slot>& slots = env.state.slots;
  if (slots.size() <= kTrackedSlotLimit) return;
  const auto oldest = std::span{slots}.first(slots.size() - kTrackedSlotLimit * 3 / 4);
  for (Slot& slot : oldest) env.state.flush(env.b, slot);
  slots.erase(slots.begin(), slots.begin() + std::ssize(oldest));
}

void mergeWaiting(Env& env, uint32_t opline) {
  auto waiting = env.activation->waiting.extract(opline);
  if (waiting) env.merge(waiting.mapped());
}

void translateBlock(Env& env, uint32_t start) {
  Activation& activation = *env.activation;
  const region::BasicBlock& block = activation.graph->blocks[activation.block];
  for (uint32_t index = start; index <= block.last;) {
    const zend_op& op = env.code().opcodes[index];
    if (index != start) mergeWaiting(env, index);
    if (env.b.reachable() && !wasReached(env, index)) exitTo(env, op, ExitReason::Unreached);
    if (env.b.reachable() && isOverBudget(env)) exitTo(env, op, ExitReason::Planned);
    // The interpreter looks at each call and each jump, which is where a sampler gets its frames.
    if (env.job.options.servesSamplers && index == start) checkInterrupt(env, op);
    if (env.b.reachable()) {
      if (env.state.slots.size() > 2 * kUnstoredLocalLimit && index % kUnstoredLocalLimit == 0)
        limitUnstoredLocals(env);
      limitTrackedSlots(env);
      translateOpline(env, op, activation.function.oplines[index]);
      if (index == block.last) goToNext(env);
    }
    index = activation.indexOf(*zend::nextOf(op));
  }
}

// Returns the place in the order at which to go on, which lies behind if a loop that has been
// entered in its middle, or peeled, has yet to be translated as a loop.
uint32_t closeLoops(Env& env, uint32_t position, uint32_t& loopToOpen) {
  Activation& activation = *env.activation;
  const region::FlowGraph& graph = *activation.graph;
  for (uint32_t loop = graph.blocks[graph.order[position]].loop;
       loop != region::kNone && graph.loops[loop].endOrder == position + 1;
       loop = graph.loops[loop].parent) {
    const region::BasicBlock& header = graph.blocks[graph.loops[loop].header];
    if (activation.openLoops.erase(loop) == 0 && activation.waiting.contains(header.first)) {
      loopToOpen = loop;
      return header.order;
    }
  }
  return position + 1;
}

}  // namespace

void translateRegion(Env& env, uint32_t start) {
  Activation& activation = *env.activation;
  const region::FlowGraph& graph = *activation.graph;
  const uint32_t startBlock = graph.blockAt(start);
  uint32_t loopToOpen = region::kNone;
  if (graph.blocks[startBlock].order == region::kNone) {
    return exitTo(env, env.code().opcodes[start], ExitReason::Planned);
  }
  for (uint32_t position = graph.blocks[startBlock].order; position < graph.order.size();) {
    activation.block = graph.order[position];
    const region::BasicBlock& block = graph.blocks[activation.block];
    const uint32_t first = env.b.reachable() ? start : block.first;
    mergeWaiting(env, first);
    if (env.b.reachable() && first == block.first && graph.isHeader(activation.block) &&
        (loopToOpen == block.loop || !shouldPeel(env, block.loop))) {
      openLoop(env, block.loop);
    }
    if (env.b.reachable()) translateBlock(env, first);
    position = closeLoops(env, position, loopToOpen);
    if (activation.waiting.empty()) break;
  }
}

void translateTracelet(Env& env, uint32_t start) {
  constexpr int kLengthLimit = 64;
  LiveTypes live{env};
  const zend_op* op = env.code().opcodes + start;
  for (int length = 0; env.b.reachable(); ++length) {
    const profile::OplineSnapshot* seen = length < kLengthLimit ? live.observe(*op) : nullptr;
    if (seen == nullptr) return linkTo(env, *op);
    if (env.job.options.servesSamplers && length == 0) checkInterrupt(env, *op);
    limitTrackedSlots(env);
    translateOpline(env, *op, *seen);
    const bool follows = op->opcode == ZEND_JMP && zend::jumpTargetOf(*op) > op;
    if (zend::jumpTargetOf(*op) != nullptr && !follows) goToNext(env);
    op = follows ? zend::jumpTargetOf(*op) : zend::nextOf(*op);
    mergeWaiting(env, env.activation->indexOf(*op));
  }
}

void goTo(Env& env, const zend_op& target) {
  if (!env.b.reachable()) return;
  env.leaveIfExposed(target);
  Activation& activation = *env.activation;
  const uint32_t index = activation.indexOf(target);
  if (env.isTracelet()) {
    const bool goesOn = zend::jumpTargetOf(*env.op) == nullptr
                            ? &target == zend::nextOf(*env.op) && zend::fallsThrough(*env.op)
                            : env.op->opcode == ZEND_JMP && &target > env.op;
    if (&target <= env.op) checkInterrupt(env, target);
    return goesOn ? env.suspend(activation.waiting[index]) : linkTo(env, target);
  }

  const region::FlowGraph& graph = *activation.graph;
  const uint32_t number = graph.blockAt(index);
  const region::BasicBlock& block = graph.blocks[number];
  if (index != block.first) return env.suspend(activation.waiting[index]);
  if (activation.confinedTo != region::kNone &&
      !graph.contains(graph.loops[activation.confinedTo], number)) {
    return exitTo(env, target, ExitReason::Planned);
  }
  if (!wasReached(env, index)) return exitTo(env, target, ExitReason::Unreached);
  const bool backward = block.order <= graph.blocks[activation.block].order;
  if (backward && graph.isHeader(number) &&
      graph.contains(graph.loops[block.loop], activation.block)) {
    if (activation.openLoops.contains(block.loop)) return jumpBack(env, block.loop);
  } else if (backward || isOverBudget(env) ||
             (graph.isHeader(number) && activation.openLoops.size() >= kOpenLoopLimit)) {
    return exitTo(env, target, ExitReason::Planned);
  }
  // A throw among a call's arguments lies outside any loop, so each copy of a peeled one comes to
  // it with frames of its own.
  std::vector<Path>& waiting = activation.waiting[index];
  if (!waiting.empty() && !waiting.front().state.hasFramesOf(env.state))
    return exitTo(env, target, ExitReason::Planned);
  env.suspend(waiting);
}

void goToNext(Env& env) { goTo(env, *zend::nextOf(*env.op)); }

double probabilityOf(const Env& env, const zend_op& target) {
  if (env.isTracelet()) return 0.5;
  const double all = std::max(env.profile->count.get(), 1U);
  return std::clamp(countOf(env, env.activation->indexOf(target)) / all, 0.001, 0.999);
}

double jumpProbability(const Env& env) {
  if (env.isTracelet()) return 0.5;
  // A successor's count may include other ways there, so the smaller one tells more.
  const double taken = probabilityOf(env, *zend::jumpTargetOf(*env.op));
  const double fallen = probabilityOf(env, *zend::nextOf(*env.op));
  if (std::min(taken, fallen) > 0.99) return 0.5;
  const region::FlowGraph& graph = *env.activation->graph;
  const auto hasOneWayIn = [&](const zend_op* target) {
    return graph.blocks[graph.blockAt(env.activation->indexOf(*target))].predecessors.size() == 1;
  };
  // The recorder stops at each opline when that has run often enough, so the two need not add up
  // to 1.
  if (hasOneWayIn(zend::nextOf(*env.op)))
    return hasOneWayIn(zend::jumpTargetOf(*env.op)) ? taken / (taken + fallen) : 1 - fallen;
  return hasOneWayIn(zend::jumpTargetOf(*env.op)) || taken < fallen ? taken : 1 - fallen;
}

void jumpIf(Env& env, Instr* condition, bool protectsNothing) {
  Path fallen = env.split(condition, jumpProbability(env), protectsNothing);
  goTo(env, *zend::jumpTargetOf(*env.op));
  env.resume(std::move(fallen));
}

void finishTest(Env& env, Instr* condition, std::initializer_list<Drop> drops,
                bool protectsNothing) {
  if (!zend::isSmartBranch(*env.op)) env.setResult(makeBool(env.b, condition));
  env.release(drops);
  if (!zend::isSmartBranch(*env.op)) return;
  const bool jumpsIfTrue = (env.op->result_type & IS_SMART_BRANCH_JMPNZ) != 0;
  jumpIf(env, jumpsIfTrue ? condition : env.b.isZero(condition), protectsNothing);
}

void leaveToInterpreter(Env& env) {
  if (!env.b.reachable()) return;
  // The interpreter has set up such a frame, and is waiting for it.
  const bool isInterpreters =
      env.code().function_name == nullptr || (env.code().fn_flags & ZEND_ACC_GENERATOR) != 0;
  if (!isInterpreters || env.state.stack.size() > 1 || env.job.prologue || env.isTracelet())
    return exitTo(env, *env.op, ExitReason::Planned);
  returnToInterpreter(env);
}

void returnToInterpreter(Env& env) {
  Builder& b = env.b;
  env.state.flush(b);
  b.terminate(Op::Return, {b.constant(0), b.constant(runtime::kTagInterpret)});
}

}  // namespace tusk::translate
