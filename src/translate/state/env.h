#pragma once

#include <deque>
#include <map>
#include <optional>

#include "region/call_map.h"
#include "region/flow_graph.h"
#include "runtime/exit_token.h"
#include "runtime/helpers.h"
#include "translate/state/join.h"
#include "translate/translate.h"

// Invariants:
// - An opline's translation guards first, then computes, and writes last, because a failed guard
// runs
//   the whole opline again in the interpreter.
// - What a call does to the state follows from its helper's row, so no caller has to remember any
// of it.
namespace tusk::translate {

using profile::Seen;
using runtime::Helper;
namespace helper = runtime::helper;
using runtime::ExitKind;
using runtime::ExitReason;
using zend::Operand;

// A value to release, and what the engine's way of releasing it tells the cycle collector.
struct Drop {
  Value value;
  ir::RootCheck check = ir::RootCheck::None;
};

// A loop whose header has been emitted, and the state that its back edges must restore.
struct OpenLoop {
  ir::Block* header = nullptr;
  VmState state;
};

// One function's body in the translation: the outermost one, or an inlined call.
struct Activation {
  const profile::FunctionSnapshot& function;
  uint32_t depth;  // Of its frame in the stack.
  const Activation* caller;
  const region::FlowGraph* graph = nullptr;         // Null in a tracelet.
  uint32_t block = 0;                               // The one being translated.
  uint32_t confinedTo = region::kNone;              // A loop outside which nothing is translated.
  std::map<uint32_t, std::vector<Path>> waiting{};  // By the opline that they have reached.
  std::map<uint32_t, OpenLoop> openLoops{};
  std::vector<Path> returns{};

  uint32_t indexOf(const zend_op& op) const { return &op - function.code.opcodes; }
};

// All that the translation of an opline works with.
class Env {
 public:
  Env(const Job& job, KeyDrafts& keys, ir::Unit& unit, Report& report);

  bool isTracelet() const { return job.link != nullptr; }
  const profile::FunctionSnapshot& function() const { return activation->function; }
  const zend_op_array& code() const { return function().code; }
  const region::CallMap& calls();
  const Frame& frame() const { return *state.stack[activation->depth].frame; }
  StackEntry& running() { return state.stack[activation->depth]; }
  template <typename T>
  bool mayPointTo(const T* thing) const {
    return job.record.admit(thing).has_value();
  }

  // For a pointer that is about to be kept. Throws if it does not last as long as the code.
  template <typename T>
  profile::Admitted<T> admit(const T* thing) const {
    if (const auto admitted = job.record.admit(thing)) return *admitted;
    throw std::logic_error{"a pointer would outlive what it points to"};
  }

  void beginOpline(const zend_op& opline, const profile::OplineSnapshot& seen);

  // Slots of the running frame.
  Slot& slot(Operand operand);
  void setSlot(uint32_t offset, const Value& value);
  void setResult(const Value& value);
  void consume(Operand operand);

  // Guards. Those of an opline that has failed too often lead to the engine's handler, in place.
  void require(Instr* condition, ExitReason reason = ExitReason::Miss,
               bool protectsNothing = false);
  // For the result of a helper that has had its effect unless this fails. No stress makes it fail.
  void requireSuccess(Instr* condition, ExitReason reason = ExitReason::Miss,
                      bool protectsNothing = false);
  // For a guard that the profile has seen fail.
  void requireUsually(Instr* condition);
  Value requireType(const Value& value, Type wanted, Type seen);
  Value refine(const Value& value, Type type);
  Instr* checked(Op operation, Instr* lhs, Instr* rhs);
  // Under tusk.stress_exits, exits at random.
  void stress();
  // For the condition of a fast path whose slow path is always right. Under tusk.stress_slow_paths,
  // it is false at random.
  Instr* unlessStressed(Instr* condition);
  // Between two oplines. Goes on at `next` in the interpreter, if other code has got at the locals.
  void leaveIfExposed(const zend_op& next);
  // An exit that does not count against the translation and is never taken in place.
  void exitUnless(Instr* condition, ExitReason reason);
  ir::State* exitBefore(ExitReason reason);
  ir::State* stateAt(const zend_op& opline, ExitKind kind, ExitReason reason = ExitReason::Planned);
  // For when memory is up to date.
  ir::State* emptyState(ExitKind kind, ExitReason reason = ExitReason::Planned);
  uint64_t token(ExitKind kind, ExitReason reason) const;

  // Paths.
  Path split(Instr* condition, double probability, bool protectsNothing = false);
  void resume(Path path);
  // Ends the current path, to go on with it when the others have arrived.
  void suspend(std::vector<Path>& paths);
  void merge(std::vector<Path>& paths);

  // Calls of helpers. One that may run PHP code sees the VM's state. Any other may touch only those
  // slots that it is given the address of, which the state must not hold.
  Instr* call(const Helper& helper, std::initializer_list<Instr*> args);
  // Leaves the state alone.
  Instr* callAsIs(const Helper& helper, std::initializer_list<Instr*> args);
  // For a helper that only allocates, and is left out if what it returns does not escape.
  Instr* allocate(const Helper& helper, std::span<Instr* const> constants);
  // For a rare path: the state is made visible by the runtime, and not by stores in the code.
  void slowCall(const Helper& helper, Instr* argument);
  const void* addressOf(const Helper& helper) const;
  // Takes note of all that the instruction, which has been emitted, may have changed.
  void forgetWhatChanges(const Instr& instr);
  // The last step of an opline, whose result must be set by then.
  void release(std::span<const Drop> drops, bool mayHaveThrown = false);
  void release(std::initializer_list<Drop> drops) {
    release(std::span{drops.begin(), drops.size()});
  }
  void releaseOne(const Drop& drop, ExitKind onException);
  Instr* hasException();
  // Leaves if the opline, which has ended, has thrown.
  void checkException();

  Builder b;
  VmState state;
  const Job& job;
  KeyDrafts& keys;
  Report& report;
  Activation* activation = nullptr;
  const zend_op* op = nullptr;
  const profile::OplineSnapshot* profile = nullptr;
  std::vector<Path> fallbacks;  // The paths on which this opline's guards have failed in place.
  std::deque<Frame> frames;
  std::deque<ArrayLiteral> literals;
  std::map<const zend_op*, region::FlowGraph> graphs;
  std::map<const Instr*, Instr*> characters;  // The byte of each one-character string.
  uint32_t translatedOplines = 0;
  // In a prologue: whether the interpreter, which has received the arguments, entered it.
  Instr* hasReceived = nullptr;

 private:
  void fallBackUnless(Instr* condition, double probability);
  void guard(Instr* condition, ExitReason reason, bool protectsNothing);
  void destroyIfLastOwner(const Value& value, ExitKind onException, Builder::Label& done);

  std::map<const zend_op*, region::CallMap> callMaps_;
  std::vector<ir::Writeback> stores_;
};

}  // namespace tusk::translate
