#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "saved_profile/text.h"

namespace tusk::saved_profile {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr int kHexadecimal = 16;

bool isBlank(char character) { return character == ' ' || character == '\t' || character == '\r'; }

// Takes a text apart into lines of words.
class Reader {
 public:
  explicit Reader(std::string_view text) : rest_{text} {}

  // Passes over blank lines. False at the end of the text.
  bool nextLine() {
    if (hasWord()) fail("there are too many fields");
    while (!hasWord() && !rest_.empty()) {
      line_ = rest_.substr(0, rest_.find('\n'));
      rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
      ++lineNumber_;
    }
    return hasWord();
  }

  bool hasWord() {
    while (!line_.empty() && isBlank(line_.front())) line_.remove_prefix(1);
    return !line_.empty();
  }

  std::string_view word() {
    if (!hasWord()) fail("a field is missing");
    const std::string_view word{line_.begin(), std::ranges::find_if(line_, isBlank)};
    line_.remove_prefix(word.size());
    return word;
  }

  std::string name() {
    const std::string_view text = word();
    if (!std::ranges::all_of(text, isNameCharacter)) fail("a name has a control character");
    return std::string{text};
  }

  template <typename Number>
  Number number(int base = 10) {
    const std::string_view text = word();
    Number value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
    if (error != std::errc{} || end != text.end())
      fail(fmt::format("a field is not a number from 0 to {}", std::numeric_limits<Number>::max()));
    return value;
  }

  Types types() { return number<Types>(kHexadecimal); }

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error{fmt::format("it is damaged: on line {}, {}", lineNumber_, cause)};
  }

 private:
  std::string_view rest_;
  std::string_view line_;
  size_t lineNumber_ = 0;
};

Target readTarget(Reader& reader) {
  const auto* kind = std::ranges::find(kTargetKinds, reader.word());
  if (kind == std::end(kTargetKinds)) reader.fail("a target's kind is unknown");
  Target target{static_cast<Target::Kind>(kind - kTargetKinds), reader.name(),
                reader.number<uint32_t>()};
  if (target.count == 0) reader.fail("a target's count is 0");
  return target;
}

Targets readTargets(Reader& reader) {
  Targets targets;
  if (reader.hasWord()) targets.others = reader.number<uint32_t>();
  while (reader.hasWord()) {
    if (targets.known.size() == Targets::kLimit) reader.fail("there are too many targets");
    targets.known.push_back(readTarget(reader));
  }
  return targets;
}

Opline readOpline(Reader& reader) {
  return {reader.number<uint32_t>(),
          reader.types(),
          reader.types(),
          reader.types(),
          reader.types(),
          reader.number<uint8_t>(),
          reader.number<uint8_t>(),
          reader.number<uint8_t>(),
          readTargets(reader)};
}

Loop readLoop(Reader& reader) {
  Loop loop{reader.number<uint32_t>(), {}};
  while (reader.hasWord()) loop.locals.push_back({reader.types(), reader.types()});
  return loop;
}

Site readSite(Reader& reader) { return {reader.number<uint8_t>() != 0}; }

template <typename Value>
void readEntry(Reader& reader, std::map<uint32_t, Value>& entries, Value (*read)(Reader&)) {
  const auto opline = reader.number<uint32_t>();
  if (!entries.empty() && opline <= entries.rbegin()->first)
    reader.fail("an opline is out of order");
  entries.emplace_hint(entries.end(), opline, read(reader));
}

Function& readFunction(Reader& reader, Profile& profile) {
  const auto [entry, isNew] = profile.functions.try_emplace(reader.name());
  if (!isNew) reader.fail("a function comes a second time");
  entry->second.mostArguments = reader.number<uint32_t>();
  entry->second.scopes = readTargets(reader);
  return entry->second;
}

void readHeader(Reader& reader, Profile& profile) {
  if (!reader.nextLine()) throw Error{"it is empty"};
  if (reader.word() != kMagic) throw Error{"it is not a Tusk profile"};
  if (const auto version = reader.number<uint32_t>(); version != kFormatVersion) {
    throw Error{fmt::format("it has format version {}, and this Tusk reads version {}", version,
                            kFormatVersion)};
  }
  if (reader.word() != "php") reader.fail("the PHP version is missing");
  profile.phpVersion = reader.name();
}

bool hasEndLine(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  Reader last{text.substr(text.rfind('\n') + 1)};
  return last.nextLine() && last.word() == "end";
}

}  // namespace

Profile parse(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  Reader reader{text};
  Profile profile;
  readHeader(reader, profile);
  if (!hasEndLine(text)) throw Error{"it is truncated: its last line is not \"end\""};
  Function* function = nullptr;
  while (reader.nextLine()) {
    const std::string_view keyword = reader.word();
    if (keyword == "end") break;
    if (keyword == "function") {
      function = &readFunction(reader, profile);
    } else if (function == nullptr) {
      reader.fail("a function is expected");
    } else if (keyword == "op") {
      readEntry(reader, function->oplines, readOpline);
    } else if (keyword == "loop") {
      readEntry(reader, function->loops, readLoop);
    } else if (keyword == "site") {
      readEntry(reader, function->sites, readSite);
    } else {
      reader.fail("the first word is unknown");
    }
  }
  if (reader.nextLine()) reader.fail("there is text after the end");
  return profile;
}

}  // namespace tusk::saved_profile
