#include "region/call_map.h"

namespace tusk::region {

// Arguments are expressions, whose jumps all lead forwards, so one sweep is enough.
CallMap::CallMap(const zend_op_array& code)
    : first_{code.opcodes}, innermost_(code.last), begun_(code.last) {
  std::vector<const zend_op*> successors;
  for (const zend_op& op : std::span{code.opcodes, code.last}) {
    uint32_t call = innermost_[&op - first_];
    if (zend::beginsCall(op)) {
      calls_.push_back({.depth = calls_[call].depth + 1, .outer = call});
      call = begun_[&op - first_] = calls_.size() - 1;
    } else if (call == 0) {
      continue;
    } else if (zend::endsCall(op)) {
      calls_[call].end = &op;
      call = calls_[call].outer;
    } else if (op.opcode == ZEND_SEND_UNPACK || op.opcode == ZEND_SEND_ARRAY) {
      calls_[call].unpacks = true;
    } else if (zend::mayMoveCall(op)) {
      calls_[call].named.push_back(&op);
    }
    successors.clear();
    zend::appendSuccessors(code, op, successors);
    for (const zend_op* successor : successors) {
      if (successor > &op) innermost_[successor - first_] = call;
    }
  }
}

}  // namespace tusk::region
