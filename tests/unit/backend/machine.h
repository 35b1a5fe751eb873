#pragma once

#include <functional>
#include <string>

#include "backend/codegen.h"

namespace tusk::backend::testing {

Placement placement();
const Stubs& stubs();

// Compiles the unit and puts it in place of the one before.
MachineCode install(ir::Unit& unit, CodegenOptions options = {.verify = true, .afterPhase = {}});

// Runs the code with world()'s frame.
WordPair run(const MachineCode& code);

// The hot instructions, without their addresses.
std::string hotListing(const MachineCode& code);

// Runs the code and evaluates its unit, each in a world that `prepare` has set up. Says how the two
// differ, if they do.
std::string findDifference(const ir::Unit& unit, const MachineCode& code,
                           const std::function<void()>& prepare);

}  // namespace tusk::backend::testing
