#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tusk::cli::report {

// Every name and piece of source goes through this.
std::string escaped(std::string_view text);

std::string anchorOf(uint32_t function);
std::string anchorOf(uint32_t function, uint32_t line);
std::string numberCell(const std::string& number);
// A coloured part of a bar.
std::string segment(std::string_view style, double part, double whole);

}  // namespace tusk::cli::report
