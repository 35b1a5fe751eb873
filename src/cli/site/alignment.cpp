#include "cli/site/alignment.h"

#include <dtl/dtl.hpp>

namespace tusk::cli::site {

std::vector<Edit> align(const std::vector<std::string_view>& from,
                        const std::vector<std::string_view>& to) {
  dtl::Diff<std::string_view> diff{from, to};
  diff.compose();
  std::vector<Edit> edits;
  for (const auto& [word, step] : diff.getSes().getSequence()) {
    edits.push_back(step.type == dtl::SES_COMMON   ? Edit::Keep
                    : step.type == dtl::SES_DELETE ? Edit::Drop
                                                   : Edit::Insert);
  }
  return edits;
}

}  // namespace tusk::cli::site
