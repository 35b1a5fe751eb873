#pragma once

#include <cstdint>

#include "builder.h"

namespace tusk::backend::testing {

// Builds a program of about `statements` steps that ends, and touches only world().
void buildRandomProgram(Builder& builder, uint64_t seed, int statements);

}  // namespace tusk::backend::testing
