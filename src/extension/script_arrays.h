#pragma once

#include <optional>
#include <vector>

#include "zend/engine.h"

// Outside opcache, a constant array is counted, so it can become a root of the cycle collector. It
// stops being one when its function is freed, which a script that is kept for reuse would put off.
namespace tusk::extension {

using ConstantArrays = std::vector<const zend_array*>;

// Those that the script's closures can hand out. Nothing if the script can hand out others, since
// only a closure's end can be noticed.
std::optional<ConstantArrays> arraysOfClosures(const zend_op_array& script);

// Whether their functions are their only holders, and none is a root.
bool areUntouched(const ConstantArrays& arrays);

// From now on, and in every thread, `notice` hears of each closure that is about to be freed.
void watchClosures(void (*notice)(const zend_op_array& code));

}  // namespace tusk::extension
