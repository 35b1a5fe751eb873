#include "cli/site/pattern.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "cli/site/alignment.h"

namespace tusk::cli::site {
namespace {

constexpr std::string_view kInNumbers = "0123456789.,";
constexpr std::string_view kInTokens = "-_+/=%.";  // Base 64, also in a URL.
constexpr std::string_view kBeyondProse = "<>\n";

bool isDigit(unsigned char character) { return std::isdigit(character) != 0; }

bool isWordCharacter(unsigned char character) {
  return std::isalnum(character) != 0 || character >= 0x80;
}

bool splitsWord(std::string_view text, size_t at) {
  return at > 0 && at < text.size() && isWordCharacter(text[at - 1]) && isWordCharacter(text[at]);
}

bool isDecimalPoint(std::string_view text, size_t at) {
  return at > 0 && at + 1 < text.size() && text[at] == '.' && isDigit(text[at - 1]) &&
         isDigit(text[at + 1]);
}

// Each other character is a word by itself. A number such as 0.25 is one, so that its first digit
// is not taken for fixed only because it varies less often than its last.
void appendWords(std::string_view text, std::vector<std::string_view>& words) {
  for (size_t start = 0, end = 1; start < text.size(); ++end) {
    if (splitsWord(text, end) || isDecimalPoint(text, end - 1) || isDecimalPoint(text, end))
      continue;
    words.push_back(text.substr(start, end - start));
    start = end;
  }
}

}  // namespace

// Builds the pieces of a wider pattern from the edits that lead from the old one to a new text.
class Pattern::Merger {
 public:
  void passOldGap(const Gap& old) {
    gap_.characters |= old.characters;
    oldHasText_ |= !old.mayBeEmpty;
  }
  void drop(std::string_view word) {
    gap_.admit(word);
    oldHasText_ = true;
  }
  void insert(std::string_view word) {
    gap_.admit(word);
    gap_.example += word;
  }
  void keep(std::string_view word) {
    if (gap_.characters.any() || pieces_.empty()) {
      gap_.mayBeEmpty = !std::exchange(oldHasText_, false) || gap_.example.empty();
      pieces_.push_back({std::exchange(gap_, {}), {}});
    }
    pieces_.back().fixed += word;
  }
  std::vector<Piece> finish() {
    keep("");
    return std::move(pieces_);
  }

 private:
  std::vector<Piece> pieces_;
  Gap gap_;
  bool oldHasText_ = false;
};

void Pattern::Gap::admit(std::string_view text) {
  const auto allow = [&](auto isWanted) {
    for (size_t code = 0; code < characters.size(); ++code)
      characters[code] = characters[code] || isWanted(static_cast<char>(code));
  };
  const auto isIn = [](std::string_view set, char wanted) { return set.find(wanted) != set.npos; };
  for (const unsigned char character : text) {
    if (characters[character]) continue;
    characters[character] = true;
    if (isDigit(character)) {
      allow([&](char other) { return isIn(kInNumbers, other); });
    } else if (isWordCharacter(character)) {
      allow([&](char other) { return isWordCharacter(other) || isIn(kInTokens, other); });
    }
    if (characters[' '] && characters['a'])
      allow([&](char other) { return !isIn(kBeyondProse, other); });
  }
}

std::vector<size_t> Pattern::Gap::endsIn(std::string_view text,
                                         const std::vector<size_t>& starts) const {
  std::vector<size_t> ends;
  size_t at = 0;
  for (const size_t start : starts) {
    if (mayBeEmpty && (ends.empty() || ends.back() < start)) ends.push_back(start);
    if (splitsWord(text, start)) continue;
    for (at = std::max(at, start);
         at < text.size() && characters[static_cast<uint8_t>(text[at])];) {
      if (!splitsWord(text, ++at)) ends.push_back(at);
    }
  }
  return ends;
}

std::optional<Pattern::Mismatch> Pattern::mismatch(std::string_view text) const {
  std::vector<size_t> reached{0};
  size_t inExample = 0;
  for (const auto& [gap, fixed] : pieces_) {
    Mismatch furthest{inExample, reached.back()};
    inExample += gap.example.size();
    const std::vector<size_t> starts = gap.endsIn(text, reached);
    reached.clear();
    for (const size_t start : starts) {
      const std::string_view rest = text.substr(start);
      if (rest.starts_with(fixed)) reached.push_back(start + fixed.size());
    }
    if (!reached.empty()) {
      inExample += fixed.size();
      continue;
    }
    for (const size_t start : starts) {
      const size_t same = std::ranges::mismatch(fixed, text.substr(start)).in1 - fixed.begin();
      if (start == starts.front() || inExample + same > furthest.inExample)
        furthest = {inExample + same, start + same};
    }
    return furthest;
  }
  if (reached.back() == text.size()) return {};
  return Mismatch{inExample, reached.back()};
}

Pattern::Widening Pattern::widenedBy(std::string_view text) const {
  std::vector<std::string_view> oldWords;
  std::vector<std::string_view> newWords;
  std::map<size_t, const Gap*> gapsBefore;
  for (const auto& [gap, fixed] : pieces_) {
    gapsBefore[oldWords.size()] = &gap;
    appendWords(fixed, oldWords);
  }
  appendWords(text, newWords);

  Merger merger;
  size_t oldIndex = 0;
  size_t newIndex = 0;
  const auto passGap = [&] {
    if (gapsBefore.contains(oldIndex)) merger.passOldGap(*gapsBefore[oldIndex]);
  };
  size_t changed = 0;
  bool changesPhrases = false;
  const std::vector<Edit> edits = align(oldWords, newWords);
  for (const Edit edit : edits) {
    if (edit != Edit::Insert) passGap();
    const std::string_view word =
        edit == Edit::Insert ? newWords.at(newIndex) : oldWords.at(oldIndex++);
    if (edit != Edit::Drop) ++newIndex;
    if (edit == Edit::Keep) {
      merger.keep(word);
      continue;
    }
    edit == Edit::Drop ? merger.drop(word) : merger.insert(word);
    ++changed;
    changesPhrases |= word == " " || word == "\n";
  }
  passGap();
  Widening widening{Pattern{""}, changed, changesPhrases && 2 * changed > edits.size()};
  widening.pattern.pieces_ = merger.finish();
  return widening;
}

std::string Pattern::example() const {
  std::string text;
  for (const auto& [gap, fixed] : pieces_) text += gap.example + fixed;
  return text;
}

size_t Pattern::fixedBytes() const {
  size_t bytes = 0;
  for (const Piece& piece : pieces_) bytes += piece.fixed.size();
  return bytes;
}

}  // namespace tusk::cli::site
