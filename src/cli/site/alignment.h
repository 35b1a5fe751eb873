#pragma once

#include <string_view>
#include <vector>

namespace tusk::cli::site {

enum class Edit { Keep, Drop, Insert };

// The fewest edits that turn one list of words into the other.
std::vector<Edit> align(const std::vector<std::string_view>& from,
                        const std::vector<std::string_view>& to);

}  // namespace tusk::cli::site
