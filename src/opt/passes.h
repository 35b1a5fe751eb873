#pragma once

#include "ir/unit.h"

// Each pass is in the file of its name, takes a well-formed unit and leaves one. docs/ir.md says
// what each of them does. One that returns false has changed nothing.
namespace tusk::opt {

// Also removes unreachable blocks and redundant parameters, and merges blocks.
void simplifyUnit(ir::Unit& unit);
bool unboxDoubles(ir::Unit& unit);

// What these two change, simplifyUnit() should then tidy.
bool threadJumps(ir::Unit& unit);
bool splitGuards(ir::Unit& unit);

void numberValues(ir::Unit& unit);
// Numbering values on the way lets a chain of loads, guards and addresses go in one run.
void eliminateLoads(ir::Unit& unit, bool numbersValues);
bool reuseCalls(ir::Unit& unit);
void eliminateStores(ir::Unit& unit);

bool sinkAllocations(ir::Unit& unit);
// Makes each Allocate a call, and drops each Hold.
void lowerAllocations(ir::Unit& unit);

bool pairRefcounts(ir::Unit& unit);
void removeRootChecks(ir::Unit& unit);

bool hoistInvariants(ir::Unit& unit, bool hoistsGuards);
// Relies on guards that say they protect nothing, so no code may be hoisted afterwards.
void applyRanges(ir::Unit& unit);

void removeDeadCode(ir::Unit& unit);
void layOutBlocks(ir::Unit& unit);

}  // namespace tusk::opt
