#pragma once

#include <string>

#include "ir/unit.h"

namespace tusk::ir {

enum class Numbering {
  ById,     // A value keeps its name from one pass to the next.
  InOrder,  // Units that differ only in their ids print alike.
};

// The text that parse() reads; docs/ir.md describes it.
std::string print(const Unit& unit, Numbering numbering = Numbering::ById);

// One instruction, without a line end.
std::string print(const Instr& instr);

}  // namespace tusk::ir
