#pragma once

#include "translate/state/env.h"

// Built-ins that are computed in line, or by a helper that needs no frame.
namespace tusk::translate {

inline constexpr size_t kMostIntrinsicArguments = 4;

// Takes the first form that fits the kinds expected, and guards the arguments for it. It borrows
// them, and returns an owned result.
std::optional<Value> computeIntrinsic(Env& env, const zend_function& function,
                                      std::span<Value> args, std::span<const Type> expected);
// For arguments of any kinds.
bool hasIntrinsic(const Env& env, const zend_function& function, size_t argumentCount);

}  // namespace tusk::translate
