#pragma once

#include <vector>

#include "zend/oplines.h"

namespace tusk::region {

// Which oplines belong to which call. Counting beginnings and ends in the order of the oplines
// would not do: opcache removes the end of a call whose arguments always throw.
class CallMap {
 public:
  struct Call {
    const zend_op* end = nullptr;  // The DO_FCALL or its like; null if nothing reaches one.
    bool unpacks = false;
    std::vector<const zend_op*> named{};  // The oplines that send an argument by its name.
    uint32_t depth = 0;                   // The calls that are pending with it, itself included.
    uint32_t outer = 0;
  };

  explicit CallMap(const zend_op_array& code);

  const Call& begunBy(const zend_op& init) const { return calls_[begun_[&init - first_]]; }

  // How many calls have been begun but not made when `op` is reached.
  uint32_t pendingAt(const zend_op& op) const { return calls_[innermost_[&op - first_]].depth; }

 private:
  const zend_op* first_;
  std::vector<Call> calls_{1};  // The first stands for none.
  // These two have an index into that for each opline.
  std::vector<uint32_t> innermost_;
  std::vector<uint32_t> begun_;
};

}  // namespace tusk::region
