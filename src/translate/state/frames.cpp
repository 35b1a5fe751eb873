#include "translate/state/frames.h"

#include <algorithm>
#include <ranges>

#include "translate/driver/loops.h"
#include "translate/state/observers.h"

namespace tusk::translate {
namespace {

// Beyond this, locals are cleared at once and not tracked.
constexpr uint32_t kLazyLocalLimit = 24;

Instr* loadOwnHeader(Env& env, Field word) { return env.b.load(env.b.unit().framePointer(), word); }

StackTop topAt(Builder& b, Instr* base, int32_t offset, Instr* room = nullptr) {
  return {b.add(base, offset), base, offset, room};
}

// Guards that base + offset lies within the stack, and returns that sum, to be raised later.
Instr* requireRoom(Env& env, Instr* base, int64_t offset) {
  Builder& b = env.b;
  Instr* room = b.emitVerbatim(b.unit().newInstr(Op::Add, {base, b.constant(offset)}));
  Instr* fits = b.unit().newInstr(Op::Cmp, {room, b.load(field::kStackEnd)});
  fits->cond = Cond::BelowEq;
  env.exitUnless(b.emitVerbatim(fits), ExitReason::StackFull);
  return room;
}

bool mayTakeExtraArguments(const Env& env) {
  return env.isTracelet() || env.function().mostArguments > env.code().num_args ||
         env.job.version > 3;
}

void enterThroughPrologue(Env& env) {
  Builder& b = env.b;
  const zend_op_array& code = env.code();
  const auto& function = reinterpret_cast<const zend_function&>(code);
  const auto bytes = static_cast<int32_t>(zend::frameBytesOf(function, 0));
  env.hasReceived = b.compare(Cond::Eq, b.load(field::kCurrentFrame), env.frame().address);
  letObserversBegin(env);
  Instr* passed = loadArgumentCount(env);
  clearLocals(env);

  const auto topBehindExtraArguments = [&] {
    Instr* extra = b.add(loadArgumentCount(env), -int64_t{code.num_args});
    extra = b.emit(Op::Select, {b.compare(Cond::Gt, extra, int64_t{0}), extra, b.constant(0)});
    return topAt(b, b.indexed(env.frame().address, extra, 4), bytes);
  };
  const uint32_t required = std::min(code.required_num_args, code.num_args);
  if (mayTakeExtraArguments(env)) {
    env.state.top = topBehindExtraArguments();
  } else {
    // The exit must say where the frame really ends, which only this cold path works out.
    ir::Block* unusual = b.branch(
        b.compare(Cond::BelowEq, b.add(passed, -int64_t{required}), code.num_args - required),
        ir::kAlmostAlways);
    ir::Block* usual = b.block();
    b.setBlock(unusual);
    env.state.top = topBehindExtraArguments();
    b.terminate(Op::Exit, {}, env.stateAt(*env.op, ExitKind::Resume, ExitReason::Type));
    b.setBlock(usual);
    env.state.top = topAt(b, env.frame().address, bytes);
  }
  for (uint32_t parameter = 0; parameter < std::min(code.num_args, kLazyLocalLimit); ++parameter) {
    Type type = ZEND_ARG_SEND_MODE(&code.arg_info[parameter]) != 0 ? types::Stored
                                                                   : types::Plain | types::Undef;
    if (parameter < required && !mayTakeExtraArguments(env)) type = type - types::Undef;
    env.state.slot(0, zend::slotOffset(parameter), type);
  }
}

void enterRunningFrame(Env& env) {
  Builder& b = env.b;
  env.state.storedCurrent = env.frame().address;
  const uint32_t pending = env.calls().pendingAt(*env.op);
  Instr* call = b.constant(0);
  std::vector<Instr*> calls;
  for (uint32_t i = 0; i < pending; ++i) {
    call = i == 0 ? b.load(env.frame().address, field::kFrameCall)
                  : b.load(call, field::kFramePrevious);
    calls.push_back(call);
  }
  env.running().storedWord(HeaderWord::Call) = calls.empty() ? call : calls.front();
  for (Instr* address : calls | std::views::reverse) {
    env.state.stack.emplace_back().frame = &env.frames.emplace_back(Frame{address, true});
  }
}

}  // namespace

void enterRootFrame(Env& env) {
  const zend_op_array& code = env.code();
  Frame& frame = env.frames.emplace_back(Frame{env.b.unit().framePointer(), true});
  frame.locals = code.last_var;
  frame.dynamicScope = zend::hasDynamicScope(code);
  StackEntry& entry = env.state.stack.emplace_back();
  entry.frame = &frame;
  entry.phase = StackEntry::Phase::Running;
  const bool isMethod = code.scope != nullptr && code.function_name != nullptr &&
                        (code.fn_flags & (ZEND_ACC_STATIC | ZEND_ACC_CLOSURE)) == 0;
  entry.selfType = isMethod ? types::Object : types::Object | types::Undef;
  static constexpr profile::OplineSnapshot kNothingSeen{};
  env.beginOpline(code.opcodes[env.job.start], kNothingSeen);
  env.job.prologue ? enterThroughPrologue(env) : enterRunningFrame(env);
}

void clearLocals(Env& env) {
  const zend_op_array& code = env.code();
  const uint32_t first = code.num_args + ((code.fn_flags & ZEND_ACC_VARIADIC) != 0 ? 1 : 0);
  for (uint32_t local = first; local < static_cast<uint32_t>(code.last_var); ++local) {
    Slot slot{env.activation->depth, zend::slotOffset(local), makeValue(env.b, types::Undef), {}};
    slot.tagDirty = true;
    if (env.frame().dynamicScope || local - first >= kLazyLocalLimit) env.state.flush(env.b, slot);
    if (local - first < kLazyLocalLimit) env.state.slots.push_back(slot);
  }
}

void reserveStack(Env& env, uint32_t bytes) {
  Builder& b = env.b;
  StackTop& top = env.state.top;
  if (top.address == nullptr) {
    top = topAt(b, b.load(field::kStackTop), 0);
    env.state.storedTop = top.address;
  }
  const int64_t needed = int64_t{top.offset} + bytes;
  if (top.room == nullptr) {
    top.room = requireRoom(env, top.base, needed);
    // Recursion has no back edge, so time limits are checked here too.
    if (env.state.stack.size() == 1) checkInterrupt(env, *env.op);
  }
  if (needed > top.room->args[1]->imm) top.room->args[1] = b.constant(needed);
}

StackTop reserveFrame(Env& env, const Frame& frame) {
  Builder& b = env.b;
  if (frame.signature != nullptr) {
    const uint32_t bytes = zend::frameBytesOf(*frame.signature, frame.passed);
    reserveStack(env, bytes);
    const StackTop& top = env.state.top;
    return topAt(b, top.base, top.offset + static_cast<int32_t>(bytes), top.room);
  }
  reserveStack(env, 0);
  Instr* slots = b.emit(Op::Add, {b.load(frame.func, field::kFunctionLocals),
                                  b.load(frame.func, field::kFunctionTemporaries)});
  // The exit still has the old top, so the new one is checked without becoming the state's.
  StackTop end = topAt(b, b.indexed(env.state.top.address, slots, 4), zend::slotOffset(0));
  end.room = requireRoom(env, end.base, end.offset);
  return end;
}

void pushFrame(Env& env, const Frame& frame, const StackTop& end, Type selfType) {
  Frame& pushed = env.frames.emplace_back(frame);
  pushed.address = env.state.top.address;
  StackEntry& entry = env.state.stack.emplace_back();
  entry.frame = &pushed;
  entry.selfType = selfType.isEmpty() ? types::Undef : selfType;
  entry.below = std::exchange(env.state.top, end);
}

void adoptPendingFrame(Env& env) {
  Instr* address = env.b.load(env.frame().address, field::kFrameCall);
  StackEntry& entry = env.state.stack.emplace_back();
  entry.frame = &env.frames.emplace_back(Frame{address, true});
  entry.below = std::exchange(env.state.top, {});
  env.state.storedTop = nullptr;
  env.running().storedWord(HeaderWord::Call) = address;
}

void popFrameAfterEngine(Env& env) {
  env.state.pop();
  env.state.storedTop = env.state.top.address;
  const bool isLast = env.state.stack.size() == env.activation->depth + 1;
  env.running().storedWord(HeaderWord::Call) =
      isLast ? env.b.constant(0) : env.state.stack.back().frame->address;
}

void replaceInnermostFrame(Env& env, const Frame& frame) {
  env.state.stack.back().frame = &env.frames.emplace_back(frame);
}

void resizeInnermostFrame(Env& env) {
  const StackEntry& entry = env.state.stack.back();
  env.state.top = entry.below;
  env.state.top = reserveFrame(env, *entry.frame);
}

void restoreCurrentFrame(Env& env) {
  VmState& state = env.state;
  // An inlined frame may not have been written yet; the translation's own always has.
  const bool isWritten = env.running().storedWord(HeaderWord::Previous) != nullptr;
  state.highestCurrent = isWritten ? env.activation->depth : 0;
  StackEntry& entry = state.stack[state.highestCurrent];
  if (entry.storedWord(HeaderWord::Opline) == nullptr) {
    entry.storedWord(HeaderWord::Opline) = env.b.pointer(entry.opline);
    env.b.store(entry.frame->address, field::kFrameOpline, env.b.pointer(entry.opline));
  }
  state.storedCurrent = entry.frame->address;
  env.b.store(field::kCurrentFrame, state.storedCurrent);
}

Value ownedBy(Env& env, const Frame& frame) {
  if (frame.owns == Frame::Owns::Nothing) return makeValue(env.b, types::Null);
  const bool isThis = frame.owns == Frame::Owns::This;
  return makeValue(
      env.b, types::Object,
      isThis ? frame.self : env.b.add(frame.func, -int64_t{offsetof(zend::Closure, function)}));
}

Instr* loadRecord(Env& env, Instr* func) {
  return env.b.load(func,
                    field::kFunctionReserved.plus(profile::recordSlot * int64_t{sizeof(void*)}));
}

Instr* loadFunc(Env& env) {
  return env.frame().external ? loadOwnHeader(env, field::kOwnFunc) : env.frame().func;
}

Instr* loadCallInfo(Env& env) {
  if (!env.frame().external) return env.frame().callInfo;
  return env.b.load(env.frame().address, field::kFrameInfo);
}

Instr* loadArgumentCount(Env& env) {
  return env.frame().external ? loadOwnHeader(env, field::kOwnCount)
                              : env.b.constant(env.frame().passed);
}

Instr* loadSelf(Env& env) {
  return env.frame().external ? loadOwnHeader(env, field::kOwnThis) : env.frame().self;
}

Value thisValue(Env& env) {
  return makeValue(env.b,
                   env.running().selfType.mayBe(types::Object)
                       ? env.running().selfType & types::Object
                       : types::Object,
                   loadSelf(env));
}

Instr* calledClass(Env& env) {
  Builder& b = env.b;
  const Type self = env.running().selfType;
  if (self.is(types::Object) && self.exactClass() != nullptr) return b.pointer(self.exactClass());
  Instr* word = loadSelf(env);
  if (!self.mayBe(types::Object) || (env.code().fn_flags & ZEND_ACC_STATIC) != 0) return word;
  if (self.is(types::Object)) return b.load(word, field::kObjectClass);
  Builder::Label done;
  ir::Block* isStatic =
      b.branch(b.compare(Cond::Eq, loadCallInfo(env), IS_OBJECT, Width::Bits8), 0.5);
  b.jump(done, {b.load(word, field::kObjectClass)});
  b.setBlock(isStatic);
  b.jump(done, {word});
  return b.bind(done);
}

Instr* loadScope(Env& env) { return env.b.load(loadFunc(env), field::kFunctionScope); }

void requireNativeRoom(Env& env) {
  Builder& b = env.b;
  env.exitUnless(b.isZero(b.emit(Op::StackBelow, {b.load(field::kNativeStackFloor)})),
                 ExitReason::StackFull);
}

std::optional<zend::Class> knownScope(Env& env) {
  const zend_op_array& first = env.code();
  if (env.frame().exactFunction) return env.frame().signature->common.scope;
  // A class that was not linked when it was compiled may be copied and linked more than once.
  const bool isFixed = first.function_name != nullptr && (first.fn_flags & ZEND_ACC_CLOSURE) == 0 &&
                       (first.scope == nullptr || ((first.scope->ce_flags & ZEND_ACC_TRAIT) == 0 &&
                                                   env.mayPointTo(first.scope) &&
                                                   (first.scope->ce_flags & ZEND_ACC_LINKED) != 0 &&
                                                   (first.fn_flags & ZEND_ACC_TRAIT_CLONE) == 0));
  if (isFixed) return first.scope;

  const void* seen =
      env.isTracelet() ? env.job.liveFrame->func->common.scope : env.function().scopes.only();
  if (seen == nullptr && !env.isTracelet()) return std::nullopt;
  const auto* scope = seen == &profile::kNoScope ? nullptr : static_cast<zend::Class>(seen);
  if (scope != nullptr && !env.mayPointTo(scope)) return std::nullopt;
  env.require(env.b.compare(Cond::Eq, loadScope(env), env.b.pointer(scope)), ExitReason::Type);
  return scope;
}

}  // namespace tusk::translate
