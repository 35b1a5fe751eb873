#include "cli/site/alignment.h"

#include <algorithm>
#include <dtl/dtl.hpp>
#include <tuple>
#include <unordered_set>

namespace tusk::cli::site {
namespace {

using Words = std::vector<std::string_view>;

// The search takes time by the square of the edits, which a random image has no end of.
constexpr size_t kMostLostPhrases = 4000;
constexpr size_t kManyChanges = 200;
constexpr size_t kPhraseWords = 4;

std::unordered_set<size_t> phraseHashesOf(const Words& words) {
  std::unordered_set<size_t> hashes;
  for (size_t end = kPhraseWords; end <= words.size(); ++end) {
    size_t hash = 0;
    for (size_t index = end - kPhraseWords; index < end; ++index)
      hash = 31 * hash + std::hash<std::string_view>{}(words[index]);
    hashes.insert(hash);
  }
  return hashes;
}

bool differTooMuch(const Words& from, const Words& to) {
  const auto [shorter, longer] = from.size() < to.size() ? std::tie(from, to) : std::tie(to, from);
  std::unordered_set<size_t> lost = phraseHashesOf(shorter);
  for (const size_t hash : phraseHashesOf(longer)) lost.erase(hash);
  return lost.size() > kMostLostPhrases;
}

std::vector<Edit> replaceMiddle(const Words& from, const Words& to) {
  const size_t head = std::ranges::mismatch(from, to).in1 - from.begin();
  const size_t tail =
      std::mismatch(from.rbegin(), from.rend() - head, to.rbegin(), to.rend() - head).first -
      from.rbegin();
  std::vector<Edit> edits(head, Edit::Keep);
  edits.insert(edits.end(), from.size() - head - tail, Edit::Drop);
  edits.insert(edits.end(), to.size() - head - tail, Edit::Insert);
  edits.insert(edits.end(), tail, Edit::Keep);
  return edits;
}

std::vector<Edit> fewestEdits(const Words& from, const Words& to) {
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

// Any two long texts have blanks and small words in common.
std::vector<Edit> withoutCoincidences(const std::vector<Edit>& edits) {
  std::vector<Edit> cleaned;
  size_t kept = 0;
  for (const Edit edit : edits) {
    if (edit != Edit::Keep && kept < kPhraseWords && kept < cleaned.size()) {
      std::fill(cleaned.end() - kept, cleaned.end(), Edit::Drop);
      cleaned.insert(cleaned.end(), kept, Edit::Insert);
    }
    kept = edit == Edit::Keep ? kept + 1 : 0;
    cleaned.push_back(edit);
  }
  return cleaned;
}

}  // namespace

std::vector<Edit> align(const Words& from, const Words& to) {
  if (differTooMuch(from, to)) return replaceMiddle(from, to);
  const std::vector<Edit> edits = fewestEdits(from, to);
  const size_t changes = edits.size() - std::ranges::count(edits, Edit::Keep);
  return changes < kManyChanges ? edits : withoutCoincidences(edits);
}

}  // namespace tusk::cli::site
