#include "ir/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "ir/spelling.h"

namespace tusk::ir {
namespace {

constexpr std::string_view kAttributes[] = {
    "imm", "reads", "writes", "power", "anchored", "protectsNothing", "stays", "origin", "state"};

class SyntaxError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLower(char c) { return c >= 'a' && c <= 'z'; }
bool isUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool isWordChar(char c) { return isDigit(c) || isLower(c) || isUpper(c) || c == '_' || c == '.'; }

std::optional<int> indexIn(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<int>(found - names.begin());
}

template <typename Number, typename... Base>
std::optional<Number> toNumber(std::string_view token, Base... base) {
  Number number{};
  const char* end = token.data() + token.size();
  const auto [stop, error] = std::from_chars(token.data(), end, number, base...);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return number;
}

std::optional<int64_t> toInteger(std::string_view token) {
  if (token.starts_with("0x")) return toNumber<uint64_t>(token.substr(2), 16);
  return toNumber<int64_t>(token);
}

// The tokens of one line. At its end, the token is empty.
class Tokens {
 public:
  explicit Tokens(std::string_view line) : rest_{line.substr(0, line.find(';'))} { next(); }

  std::string_view peek() const { return token_; }
  bool atNumber() const {
    return !token_.empty() && token_ != "->" && (isDigit(token_[0]) || token_[0] == '-');
  }
  bool atName() const {
    return !token_.empty() && isLower(token_[0]) && !indexIn(kAttributes, token_);
  }
  bool endsWithColon() const {
    const size_t last = rest_.find_last_not_of(kBlanks);
    return last != std::string_view::npos && rest_[last] == ':';
  }

  std::string_view next() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kBlanks), rest_.size()));
    const std::string_view token = rest_.substr(0, tokenLength());
    rest_.remove_prefix(token.size());
    return std::exchange(token_, token);
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    next();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("`{}`", token));
  }

  [[noreturn]] void fail(std::string_view expected) const {
    if (token_.empty())
      throw SyntaxError{fmt::format("expected {} before the line ends", expected)};
    constexpr size_t kLongestQuote = 40;
    std::string found{token_.substr(0, kLongestQuote)};
    std::ranges::replace_if(
        found, [](char c) { return c < ' ' || c > '~'; }, '?');
    throw SyntaxError{fmt::format("expected {}, found `{}`", expected, found)};
  }

 private:
  static constexpr std::string_view kBlanks = " \t\r";

  size_t tokenLength() const {
    if (rest_.starts_with("->")) return 2;
    if (rest_.empty() || (!isWordChar(rest_[0]) && rest_[0] != '-')) return 1;
    const bool isNumber = isDigit(rest_[0]) || rest_[0] == '-';
    const auto isExponentSign = [&](size_t i) {
      return isNumber && rest_[i - 1] == 'e' && (rest_[i] == '+' || rest_[i] == '-') &&
             !rest_.starts_with("0x");
    };
    size_t length = 1;
    while (length < rest_.size() && (isWordChar(rest_[length]) || isExponentSign(length))) ++length;
    return length;
  }

  std::string_view rest_;
  std::string_view token_;
};

class Parser {
 public:
  explicit Parser(Unit& unit) : unit_{unit} {}

  int line() const { return line_; }

  void parseText(std::string_view text) {
    while (!text.empty()) {
      const size_t length = std::min(text.find('\n'), text.size());
      ++line_;
      parseLine(text.substr(0, length));
      text.remove_prefix(std::min(length + 1, text.size()));
    }
    if (blocks_.empty()) throw SyntaxError{"the text has no block"};
    requireDefined(values_, "value");
    requireDefined(labels_, "block");
    unit_.blocks = blocks_;
  }

 private:
  // A name may be used before its definition, so its object is made when it is first seen.
  template <typename T>
  struct Named {
    T* item = nullptr;
    int firstLine = 0;
    bool isDefined = false;
  };
  template <typename T>
  using Names = std::map<std::string_view, Named<T>>;

  enum class Role { Use, Definition };

  template <typename T, typename Make>
  T* parseName(Names<T>& names, Role role, Make make) {
    if (!tokens_.atName() || tokens_.peek() == "fp" || tokens_.peek() == "tp" ||
        tokens_.peek() == "double")
      tokens_.fail("a name");
    const std::string_view name = tokens_.next();
    Named<T>& named = names[name];
    if (named.item == nullptr) named = {make(), line_};
    if (role == Role::Definition && std::exchange(named.isDefined, true)) {
      throw SyntaxError{fmt::format("`{}` is defined twice", name)};
    }
    return named.item;
  }

  template <typename T>
  void requireDefined(const Names<T>& names, std::string_view kind) {
    for (const auto& [name, named] : names) {
      if (named.isDefined) continue;
      line_ = named.firstLine;
      throw SyntaxError{fmt::format("the {} `{}` is never defined", kind, name)};
    }
  }

  Instr* parseValueName(Role role) {
    return parseName(values_, role, [&] { return unit_.newInstr(Op::Param); });
  }
  Block* parseLabel(Role role) {
    return parseName(labels_, role, [&] { return unit_.newBlock(); });
  }

  template <typename Parse>
  auto inParentheses(Parse parse) {
    tokens_.expect("(");
    const auto result = parse();
    tokens_.expect(")");
    return result;
  }

  void parseLine(std::string_view line) {
    tokens_ = Tokens{line};
    if (tokens_.peek().empty()) return;
    if (tokens_.endsWithColon()) {
      parseBlockHeader();
    } else {
      if (blocks_.empty()) blocks_.push_back(unit_.newBlock());
      parseInstr(*blocks_.back());
    }
    if (!tokens_.peek().empty()) tokens_.fail("the end of the line");
  }

  void parseBlockHeader() {
    Block& block = *blocks_.emplace_back(parseLabel(Role::Definition));
    if (tokens_.accept("(")) {
      do {
        Instr* param = parseValueName(Role::Definition);
        param->rep = parseRep().value_or(Rep::Word);
        param->block = &block;
        block.params.push_back(param);
      } while (tokens_.accept(","));
      tokens_.expect(")");
    }
    if (tokens_.accept("weight")) block.weight = inParentheses([&] { return parseDouble(); });
    block.cold = tokens_.accept("cold");
    if (tokens_.accept("hoistExit")) block.hoistExit = inParentheses([&] { return parseState(); });
    tokens_.expect(":");
  }

  std::optional<Rep> parseRep() {
    if (!tokens_.accept(":")) return std::nullopt;
    if (tokens_.accept("Word")) return Rep::Word;
    if (!tokens_.accept("Double")) tokens_.fail("`Word` or `Double`");
    return Rep::Double;
  }

  void parseInstr(Block& block) {
    const bool isNamed = tokens_.atName();
    Instr& instr = *(isNamed ? parseValueName(Role::Definition) : unit_.newInstr(Op::Param));
    const std::optional<Rep> rep = isNamed ? parseRep() : std::nullopt;
    if (isNamed) tokens_.expect("=");
    instr.op = parseOp();
    const OpInfo& info = infoOf(instr.op);
    if (isNamed && info.result == Rep::None)
      throw SyntaxError{fmt::format("{} has no result", info.name)};
    instr.rep = rep.value_or(info.result == Rep::Any ? Rep::Word : info.result);
    if (!isNamed && instr.is(Op::Call)) instr.rep = Rep::None;
    if (tokens_.accept("<")) parseVariant(instr);
    parseOperands(instr);
    while (indexIn(kAttributes, tokens_.peek())) parseAttribute(instr);
    if (tokens_.accept("->")) parseTargets(instr);
    instr.block = &block;
    block.instrs.push_back(&instr);
  }

  Op parseOp() {
    const auto found = std::ranges::find(kOpInfo, tokens_.peek(), &OpInfo::name);
    const auto op = static_cast<Op>(found - std::begin(kOpInfo));
    if (found == std::end(kOpInfo) || (found->flags & Floating) != 0 || op == Op::Param) {
      tokens_.fail("an instruction");
    }
    tokens_.next();
    return op;
  }

  void parseVariant(Instr& instr) {
    do {
      if (const auto cond = indexIn(spelling::kConds, tokens_.peek())) {
        instr.cond = static_cast<Cond>(*cond);
      } else if (const auto width = indexIn(spelling::kWidths, tokens_.peek())) {
        instr.width = static_cast<Width>(*width);
      } else if (const auto rootCheck = indexIn(spelling::kRootChecks, tokens_.peek())) {
        instr.imm = *rootCheck;
      } else {
        tokens_.fail("a condition, a width or a root check");
      }
      tokens_.next();
    } while (tokens_.accept(","));
    tokens_.expect(">");
  }

  void parseOperands(Instr& instr) {
    if (!tokens_.atName() && !tokens_.atNumber()) return;
    std::vector<Instr*> args;
    do args.push_back(parseValue());
    while (tokens_.accept(","));
    instr.args = unit_.copy<Instr*>(args);
  }

  void parseTargets(Instr& instr) {
    std::vector<Block*> targets;
    do targets.push_back(parseLabel(Role::Use));
    while (tokens_.accept(","));
    instr.targets = unit_.copy<Block*>(targets);
  }

  void parseAttribute(Instr& instr) {
    const std::string_view attribute = tokens_.next();
    if (attribute == "protectsNothing") {
      instr.protectsNothing = true;
    } else if (attribute == "stays") {
      instr.stays = true;
    } else if (attribute == "anchored") {
      instr.isAnchored = true;
    } else if (attribute == "power") {
      instr.power = inParentheses([&] { return parsePower(); });
    } else if (attribute == "imm") {
      instr.imm = inParentheses([&] { return parseInteger<int64_t>(); });
    } else if (attribute == "origin") {
      instr.origin = inParentheses([&] { return parseInteger<uint32_t>(); });
    } else if (attribute == "state") {
      instr.state = inParentheses([&] { return parseState(); });
    } else {
      (attribute == "reads" ? instr.reads : instr.writes) =
          inParentheses([&] { return parseAliasSet(); });
    }
  }

  Power parsePower() {
    const std::optional<int> power = indexIn(spelling::kPowers, tokens_.peek());
    if (!power) tokens_.fail("a power");
    tokens_.next();
    return static_cast<Power>(*power);
  }

  AliasSet parseAliasSet() {
    AliasSet classes = 0;
    do {
      const auto* named =
          std::ranges::find(spelling::kAliasUnions, tokens_.peek(), &spelling::AliasUnion::name);
      if (named != std::end(spelling::kAliasUnions)) {
        classes |= named->classes;
      } else if (const auto bit = indexIn(spelling::kAliasClasses, tokens_.peek())) {
        classes |= 1 << *bit;
      } else {
        tokens_.fail("an alias class");
      }
      tokens_.next();
    } while (tokens_.accept("|"));
    return classes;
  }

  State* parseState() {
    const auto token = static_cast<uint64_t>(parseInteger<int64_t>());
    std::vector<Writeback> stores;
    std::vector<PendingRetain> retains;
    while (tokens_.accept(",")) {
      if (tokens_.accept("store")) {
        stores.push_back(parseWriteback());
      } else if (tokens_.accept("retain")) {
        retains.push_back(inParentheses([&] { return parsePendingRetain(); }));
      } else {
        tokens_.fail("`store` or `retain`");
      }
    }
    return unit_.newState(stores, retains, token);
  }

  Writeback parseWriteback() {
    Writeback store{};
    if (tokens_.accept("<")) {
      const auto width = indexIn(spelling::kWidths, tokens_.peek());
      if (!width) tokens_.fail("a width");
      store.width = static_cast<Width>(*width);
      tokens_.next();
      tokens_.expect(">");
    }
    tokens_.expect("(");
    store.base = parseValue();
    tokens_.expect(",");
    store.offset = parseInteger<int32_t>();
    tokens_.expect(",");
    store.value = parseValue();
    tokens_.expect(")");
    return store;
  }

  PendingRetain parsePendingRetain() {
    Instr* payload = parseValue();
    tokens_.expect(",");
    return {payload, parseValue()};
  }

  Instr* parseValue() {
    if (tokens_.accept("fp")) return unit_.framePointer();
    if (tokens_.accept("tp")) return unit_.threadPointer();
    if (tokens_.accept("double")) {
      return unit_.constantDouble(
          std::bit_cast<double>(inParentheses([&] { return parseInteger<int64_t>(); })));
    }
    if (!tokens_.atNumber()) return parseValueName(Role::Use);
    const std::string_view token = tokens_.peek();
    if (token.starts_with("0x") || token.find_first_of(".e") == std::string_view::npos) {
      return unit_.constant(parseInteger<int64_t>());
    }
    return unit_.constantDouble(parseDouble());
  }

  template <typename Integer>
  Integer parseInteger() {
    const std::optional<int64_t> number = toInteger(tokens_.peek());
    if (!number || !std::in_range<Integer>(*number)) {
      tokens_.fail(fmt::format("an integer of {} bits", 8 * sizeof(Integer)));
    }
    tokens_.next();
    return static_cast<Integer>(*number);
  }

  double parseDouble() {
    const std::optional<double> number = toNumber<double>(tokens_.peek());
    if (!number || !std::isfinite(*number)) tokens_.fail("a finite number");
    tokens_.next();
    return *number;
  }

  Unit& unit_;
  Tokens tokens_{""};
  int line_ = 0;
  Names<Instr> values_;
  Names<Block> labels_;
  std::vector<Block*> blocks_;
};

}  // namespace

ParseResult parse(std::string_view text) {
  auto unit = std::make_unique<Unit>();
  Parser parser{*unit};
  try {
    parser.parseText(text);
  } catch (const SyntaxError& error) {
    return {nullptr, fmt::format("line {}: {}", std::max(parser.line(), 1), error.what())};
  }
  return {std::move(unit), {}};
}

}  // namespace tusk::ir
