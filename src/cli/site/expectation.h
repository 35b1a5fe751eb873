#pragma once

#include <map>

#include "cli/comparison.h"
#include "cli/site/page.h"
#include "cli/site/pattern.h"

namespace tusk::cli::site {

// What the interpreter's answers to one request have shown its page to be.
class Expectation {
 public:
  void learn(const Page& page);
  // Nothing if the interpreter might have given this page.
  std::optional<Difference> differenceFrom(const Page& page) const;

  size_t pagesSeen() const { return pagesSeen_; }
  const std::string& latestEnd() const { return latestEnd_; }
  // That of the latest page; empty if it has none.
  const std::string& fatalError() const { return fatalError_; }
  bool varies() const { return varies_; }
  // So little of the body is fixed that a wrong one would hardly show.
  bool mostlyVaries() const;

 private:
  // Texts that have little in common stay apart: one pattern for both would fit anything.
  using Alternatives = std::vector<Pattern>;

  std::optional<Difference> firstDifferenceFrom(const Page& page) const;

  std::map<std::string, std::array<Alternatives, Page::kParts>> partsByEnd_;
  std::string latestEnd_;
  std::string fatalError_;
  size_t pagesSeen_ = 0;
  bool varies_ = false;
};

}  // namespace tusk::cli::site
