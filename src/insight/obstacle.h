#pragma once

#include "dump/activity.h"
#include "insight/database.h"

namespace tusk::insight {

// What keeps the code in the interpreter just now. It may have no record. Safe in a signal handler.
dump::Obstacle obstacleOf(const zend_op_array& code, const FunctionRecord* record);

}  // namespace tusk::insight
