#pragma once

#include <set>

#include "translate/state/env.h"

namespace tusk::translate {

// Stands in for a profile in a tracelet, with the types that the running frame holds right now.
class LiveTypes {
 public:
  explicit LiveTypes(Env& env) : env_{env} {}

  // Null if the tracelet should end here, so that the next one sees a type that is not known yet.
  const profile::OplineSnapshot* observe(const zend_op& op);

 private:
  bool isUntouched(Operand operand) const;
  bool describe(Operand operand, Seen& seen) const;

  Env& env_;
  std::set<uint32_t> written_;
  bool first_ = true;
  profile::OplineSnapshot profile_{};
  profile::Targets targets_{};
};

// Ends the current path with a jump to the opline's chain of tracelets.
void linkTo(Env& env, const zend_op& target);
// The same for a failed guard, which at the tracelet's head leads to the next one in its chain.
void linkAfterMiss(Env& env);

}  // namespace tusk::translate
