#pragma once

#include <deque>
#include <map>
#include <optional>

#include "region/flow_graph.h"
#include "runtime/exit_token.h"
#include "translate/join.h"
#include "translate/translate.h"

namespace tusk::translate {

using profile::Seen;
using runtime::ExitKind;
using runtime::ExitReason;
using zend::Operand;

// A C function that compiled code calls.
struct Helper {
  const void* address;
  const char* name;
  ir::AliasSet reads;
  ir::AliasSet writes;
};
#define TUSK_HELPER(function, reads, writes) \
  Helper { reinterpret_cast<const void*>(&(function)), #function, reads, writes }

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
  const zend_op_array& code;
  const profile::FunctionRecord& record;
  uint32_t depth;  // Of its frame in the stack.
  const Activation* caller;
  const region::FlowGraph* graph = nullptr;         // Null in a tracelet.
  uint32_t block = 0;                               // The one being translated.
  uint32_t confinedTo = region::kNone;              // A loop outside which nothing is translated.
  std::map<uint32_t, std::vector<Path>> waiting{};  // By the opline that they have reached.
  std::map<uint32_t, OpenLoop> openLoops{};
  std::vector<Path> returns{};

  uint32_t indexOf(const zend_op& op) const { return &op - code.opcodes; }
};

// All that the translation of an opline works with. A translation first guards, then computes, and
// writes last, because a failed guard runs the whole opline again in the interpreter.
class Env {
 public:
  Env(const Request& request, ir::Unit& unit, Report& report);

  bool isTracelet() const { return request.link != nullptr; }
  const zend_op_array& code() const { return activation->code; }
  const Frame& frame() const { return *state.stack[activation->depth].frame; }
  StackEntry& running() { return state.stack[activation->depth]; }
  template <typename T>
  bool mayPointTo(const T& thing) const {
    return request.record.mayPointTo(thing);
  }

  void beginOpline(const zend_op& opline, const profile::OplineProfile& seen);

  // Slots of the running frame.
  Slot& slot(Operand operand);
  void setSlot(uint32_t offset, const Value& value);
  void setResult(const Value& value);
  void consume(Operand operand);
  // Says that `state` has been changed in some other way.
  void changed() { storesBefore_.reset(); }

  // Guards. Those of an opline that has failed too often lead to the engine's handler, in place.
  void require(Instr* condition, ExitReason reason = ExitReason::Miss,
               bool protectsNothing = false);
  // For a guard that the profile has seen fail.
  void requireUsually(Instr* condition);
  Value requireType(const Value& value, Type wanted, Type seen);
  Value refine(const Value& value, Type type);
  Instr* checked(Op operation, Instr* lhs, Instr* rhs);
  // In a stress test, exits at random.
  void stress();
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

  // Calls of helpers. A reentrant one sees the VM's state, and may run PHP code.
  Instr* call(const Helper& helper, std::initializer_list<Instr*> args,
              ir::Rep result = ir::Rep::Word);
  Instr* callReentrant(const Helper& helper, std::initializer_list<Instr*> args);
  Instr* slowCall(const Helper& helper, std::initializer_list<Instr*> args, ExitKind kind);
  // The last step of an opline, whose result must be set by then.
  void release(std::span<const Drop> drops, bool mayHaveThrown = false);
  void release(std::initializer_list<Drop> drops) {
    release(std::span{drops.begin(), drops.size()});
  }
  void releaseOne(const Drop& drop, ExitKind onException);
  Instr* hasException();
  // Leaves if the opline, which has ended, has thrown.
  void checkException();

  ir::Builder b;
  VmState state;
  const Request& request;
  Report& report;
  Activation* activation = nullptr;
  const zend_op* op = nullptr;
  const profile::OplineProfile* profile = nullptr;
  std::vector<Path> misses;  // The paths on which this opline's guards have failed in place.
  std::deque<Frame> frames;
  std::deque<UnbuiltList> lists;
  std::map<const zend_op*, region::FlowGraph> graphs;
  std::map<const Instr*, Instr*> characters;  // The byte of each one-character string.
  uint32_t translatedOplines = 0;
  // In a prologue: whether the interpreter, which has received the arguments, entered it.
  Instr* hasReceived = nullptr;

 private:
  void missInPlace(Instr* condition, double probability);
  void guard(Instr* condition, ExitReason reason, bool protectsNothing);

  // The stores of the last exit, and the block for whose end they hold.
  std::optional<std::span<ir::Writeback>> storesBefore_;
};

}  // namespace tusk::translate
