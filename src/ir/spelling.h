#pragma once

#include <string_view>

#include "ir/alias.h"

// The words that the printer and the parser share, each list in the order of its enum or bits.
namespace tusk::ir::spelling {

inline constexpr std::string_view kReps[] = {"None", "Word", "Double", "Any"};
inline constexpr std::string_view kWidths[] = {"Bits64", "Bits32", "Signed32", "Bits16", "Bits8"};
inline constexpr std::string_view kConds[] = {"Eq",      "Ne",    "Lt",     "Ge",
                                              "Le",      "Gt",    "Below",  "AboveEq",
                                              "BelowEq", "Above", "NoBits", "AnyBits"};
inline constexpr std::string_view kRootChecks[] = {"None", "Direct", "ThroughReference"};
inline constexpr std::string_view kAliasClasses[] = {
    "Frame",   "Engine", "Global",   "Property", "ArrayHeader", "Reference",
    "Element", "String", "Refcount", "Other",    "Volatile",    "Stack"};
inline constexpr std::string_view kPowers[] = {"None", "BailsOut", "Collects", "RunsPhp"};

struct AliasUnion {
  std::string_view name;
  AliasSet classes;
};

// The largest first.
inline constexpr AliasUnion kAliasUnions[] = {
    {"All", alias::All}, {"Heap", alias::Heap}, {"AnyZval", alias::AnyZval}};

}  // namespace tusk::ir::spelling
