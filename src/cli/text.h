#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tusk::cli {

// Leaves out the separators, and the empty part after a last one.
std::vector<std::string> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
std::string_view withoutByteOrderMark(std::string_view text);
std::string lowercase(std::string_view text);
std::string replaceAll(std::string_view text, std::string_view old, std::string_view replacement);
// Names and source text must not reach a terminal as control codes.
std::string printable(std::string text);
// "1 guard" or "2 guards".
std::string counted(uint64_t count, const std::string& noun);

}  // namespace tusk::cli
