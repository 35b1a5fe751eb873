#include "cli/site/expectation.h"

#include <fmt/format.h>

#include <algorithm>

namespace tusk::cli::site {
namespace {

constexpr size_t kMostAlternatives = 8;
constexpr size_t kShownErrorBytes = 300;
constexpr const char* kPartNames[Page::kParts] = {"the body", "the headers", "the logged errors"};

bool fitsAny(const std::vector<Pattern>& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](const Pattern& each) { return !each.mismatch(text); });
}

void makeRoomFor(std::string_view text, std::vector<Pattern>& patterns) {
  std::vector<Pattern::Widening> widenings;
  for (const Pattern& pattern : patterns) widenings.push_back(pattern.widenedBy(text));
  const auto closest = std::ranges::min_element(widenings, {}, [](const Pattern::Widening& each) {
    return std::pair{each.isAnotherText, each.changedWords};
  });
  if (patterns.empty() || (closest->isAnotherText && patterns.size() < kMostAlternatives)) {
    patterns.emplace_back(text);
  } else {
    patterns[closest - widenings.begin()] = std::move(closest->pattern);
  }
}

Difference differenceFromClosest(const std::vector<Pattern>& patterns, std::string_view text,
                                 const char* part) {
  const Pattern& closest = *std::ranges::max_element(
      patterns, {}, [&](const Pattern& each) { return each.mismatch(text)->inText; });
  const Pattern::Mismatch mismatch = *closest.mismatch(text);
  return differenceAt(part, {closest.example(), mismatch.inExample}, {text, mismatch.inText});
}

// The line of a page's log that ends its request; empty if there is none.
std::string fatalErrorOf(const Page& page) {
  const std::string& errors = page.parts[Page::kErrors];
  const size_t start = std::min(errors.find("PHP Fatal error"), errors.find("PHP Parse error"));
  if (start == errors.npos) return "";
  return errors.substr(start, std::min(errors.find('\n', start) - start, kShownErrorBytes));
}

}  // namespace

void Expectation::learn(const Page& page) {
  varies_ |= pagesSeen_ > 0 && differenceFrom(page);
  ++pagesSeen_;
  latestEnd_ = page.end;
  fatalError_ = fatalErrorOf(page);
  for (size_t part = 0; part < Page::kParts; ++part) {
    Alternatives& patterns = partsByEnd_[page.end][part];
    if (!fitsAny(patterns, page.parts[part])) makeRoomFor(page.parts[part], patterns);
  }
}

std::optional<Difference> Expectation::differenceFrom(const Page& page) const {
  std::optional<Difference> difference = firstDifferenceFrom(page);
  const std::string error = fatalErrorOf(page);
  if (difference && !error.empty() && error != fatalError_)
    difference->tusk += fmt::format(", after {:?}", error);
  return difference;
}

std::optional<Difference> Expectation::firstDifferenceFrom(const Page& page) const {
  const auto known = partsByEnd_.find(page.end);
  if (known == partsByEnd_.end()) return Difference{"the outcome", latestEnd_, page.end};
  for (size_t part = 0; part < Page::kParts; ++part) {
    if (!fitsAny(known->second[part], page.parts[part]))
      return differenceFromClosest(known->second[part], page.parts[part], kPartNames[part]);
  }
  return {};
}

bool Expectation::mostlyVaries() const {
  return std::ranges::any_of(partsByEnd_.at(latestEnd_)[Page::kBody], [](const Pattern& body) {
    return 4 * body.fixedBytes() < body.example().size();
  });
}

}  // namespace tusk::cli::site
