#pragma once

#include <csignal>
#include <optional>

#include "insight/database.h"

// Finds the PHP function that Tusk was working for when a signal came. Safe in its handler.
namespace tusk::jit {

struct Culprit {
  const char* activity;
  const profile::FunctionRecord* record;  // The innermost, if it was inlined.
  uint32_t line;
  const insight::Translation* translation;  // Null for the compiler.
};

// Empty if the interpreter was running, or no PHP code at all.
std::optional<Culprit> findCulprit(const siginfo_t& signal, const ucontext_t& context);

}  // namespace tusk::jit
