#pragma once

#include "insight/call_tree.h"
#include "insight/native_stack.h"

namespace tusk::insight {

// The calls that are under way at a sample, those that compiled code has inlined too. All of it is
// safe in a signal handler.
class PhpStack {
 public:
  // Of the code that is running.
  PhpStack(CallTree& tree, const NativeStack& native);
  // Of Tusk's compiler, at work on this function.
  PhpStack(CallTree& tree, const FunctionRecord& compiled);

  void count(uint64_t milliseconds) const;

 private:
  static constexpr size_t kDepthLimit = 128;

  struct Call {
    const SampledFunction* function;
    uint32_t line;
    bool isInlined;
  };

  void addBuiltin(const zend_function* function);
  void addCode(const zend_op_array& code, const zend_op* opline, bool isInlined);
  void addFrames(const zend_execute_data* frame, const NativeStack& native);
  const zend_execute_data* addCompiledCode(const Translation& translation,
                                           const NativeStack& native);
  void settleActivity();

  CallTree& tree_;
  std::array<Call, kDepthLimit> calls_;  // The innermost first.
  size_t depth_ = 0;
  bool hasPhpCode_ = false;
  bool isWhole_ = true;
  dump::Activity activity_;
  uint8_t opcode_ = ZEND_NOP;  // In the innermost PHP code.
};

}  // namespace tusk::insight
