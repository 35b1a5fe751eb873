#pragma once

#include "profile/function_record.h"

namespace tusk::profile {

// Adds what `op` is about to work on to the function's profile. `lastOpline` has run just before
// it, and is null if that was compiled code.
void record(const FunctionRecord& owner, FunctionProfile& profile, zend_execute_data& frame,
            const zend_op& op, const zend_op* lastOpline);

// The operands that hold their values already.
struct Readable {
  bool op1 = true;
  bool op2 = true;
  bool data = true;
  bool call = true;
};

// Adds the operands' types, classes and callee to `profile`, whose `targets` may be null.
void observe(const FunctionRecord& owner, zend_execute_data& frame, const zend_op& op,
             Readable readable, OplineProfile& profile);
void observeParameter(const FunctionRecord& owner, zend_execute_data& frame, const zend_op& receive,
                      OplineProfile& profile);
void observeEntry(const FunctionRecord& owner, zend_execute_data& frame, FunctionProfile& profile);

// Whether observe() has classes or callees to note for the opline.
bool hasTargets(const zend_op_array& code, const zend_op& op);

}  // namespace tusk::profile
