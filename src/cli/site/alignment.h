#pragma once

#include <string_view>
#include <vector>

namespace tusk::cli::site {

enum class Edit { Keep, Drop, Insert };

// Edits that turn one list of words into the other: the fewest, as long as those are few. The more
// the lists differ, the less of what they share by chance is kept.
std::vector<Edit> align(const std::vector<std::string_view>& from,
                        const std::vector<std::string_view>& to);

}  // namespace tusk::cli::site
