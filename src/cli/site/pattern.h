#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tusk::cli::site {

// What several texts have in common, with gaps where they vary. A gap takes only the kinds of
// character that it has held, so that the place of a token cannot hide a warning.
class Pattern {
 public:
  struct Mismatch {
    size_t inExample;
    size_t inText;
  };
  struct Widening;

  explicit Pattern(std::string_view text) : pieces_{{{}, std::string{text}}} {}

  // Where the text stops fitting; nothing if it fits.
  std::optional<Mismatch> mismatch(std::string_view text) const;
  // A pattern that fits this text too.
  Widening widenedBy(std::string_view text) const;
  // The last text that it has learned.
  std::string example() const;
  size_t fixedBytes() const;

 private:
  struct Gap {
    void admit(std::string_view text);
    // The places where it can end, from those where it can begin.
    std::vector<size_t> endsIn(std::string_view text, const std::vector<size_t>& starts) const;

    std::bitset<256> characters;
    bool mayBeEmpty = true;
    std::string example;
  };
  struct Piece {
    Gap gap;
    std::string fixed;  // It follows the gap.
  };
  class Merger;

  std::vector<Piece> pieces_;
};

struct Pattern::Widening {
  Pattern pattern;
  size_t changedWords = 0;
  bool isAnotherText = false;  // It has little in common with the earlier ones.
};

}  // namespace tusk::cli::site
