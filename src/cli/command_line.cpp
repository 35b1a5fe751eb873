#include <CLI/CLI.hpp>
#include <algorithm>
#include <list>

#include "cli/command.h"

namespace tusk::cli {
namespace {

class Parser final : public Command {
 public:
  explicit Parser(CLI::App& app) : app_{app} {}

  Command& subcommand(const std::string& name, const std::string& help) override {
    app_.require_subcommand(1);
    return children_.emplace_back(*app_.add_subcommand(name, help));
  }
  void flag(const std::string& names, bool& value, const std::string& help) override {
    app_.add_flag(names, value, help);
  }
  void option(const std::string& names, std::string& value, const std::string& help) override {
    app_.add_option(names, value, help)->capture_default_str();
  }
  void option(const std::string& names, int& positive, const std::string& help) override {
    app_.add_option(names, positive, help)->check(CLI::Range{1, 1'000'000}.description(""));
  }
  void option(const std::string& names, std::vector<std::string>& repeated,
              const std::string& help) override {
    app_.add_option(names, repeated, help)->allow_extra_args(false);
  }
  void operand(const std::string& name, std::string& value, const std::string& help) override {
    optionalOperand(name, value, help);
    app_.get_option(name)->required();
  }
  void optionalOperand(const std::string& name, std::string& value,
                       const std::string& help) override {
    app_.add_option(name, value, help)->type_name("");
    ++operands_;
  }
  void remainder(const std::string& name, std::vector<std::string>& words,
                 const std::string& help) override {
    app_.add_option(name, help)->expected(-1);
    remainder_ = &words;
  }
  void endOptionsAtFirstWord() override { endsOptionsEarly_ = true; }
  void onRun(std::function<int()> action) override { action_ = std::move(action); }

  // Moves the remainder out of the way, since CLI11 would split a word such as "[1,2]". Returns the
  // subcommand that the arguments name.
  Parser& select(std::vector<std::string>& arguments, size_t first) {
    if (!children_.empty() && first < arguments.size() && !arguments[first].starts_with('-')) {
      for (Parser& child : children_) {
        if (child.app_.get_name() == arguments[first]) return child.select(arguments, first + 1);
      }
      throw std::runtime_error{"there is no command " + arguments[first] + "; see tusk --help"};
    }
    if (remainder_ != nullptr) takeRemainder(arguments, first);
    return *this;
  }

  int run() const { return action_(); }

 private:
  void takeRemainder(std::vector<std::string>& arguments, size_t first) {
    const std::vector<std::string> own{arguments.begin() + static_cast<long>(first),
                                       arguments.end()};
    arguments.resize(first);
    size_t words = 0;
    auto next = own.begin();
    for (; next != own.end() && *next != "--"; ++next) {
      if (next->starts_with('-')) {
        const CLI::Option* option = app_.get_option_no_throw(*next);
        arguments.push_back(*next);
        if (option != nullptr && option->get_expected_max() > 0 && next + 1 != own.end())
          arguments.push_back(*++next);
        continue;
      }
      (words++ < operands_ ? arguments : *remainder_).push_back(*next);
      if (endsOptionsEarly_) break;
    }
    if (next != own.end()) remainder_->insert(remainder_->end(), next + 1, own.end());
  }

  CLI::App& app_;
  std::list<Parser> children_;
  std::function<int()> action_;
  std::vector<std::string>* remainder_ = nullptr;
  size_t operands_ = 0;
  bool endsOptionsEarly_ = false;
};

}  // namespace

int runCommandLine(const std::vector<std::string>& arguments, void (*describe)(Command& tusk)) {
  CLI::App app{"Runs PHP programs under the Tusk JIT, and shows what it does with them.", "tusk"};
  app.set_version_flag("--version", "tusk " TUSK_VERSION);
  app.footer("Exit status: 0 if all is well, 1 for a finding such as a difference, 2 for trouble.");
  Parser parser{app};
  describe(parser);
  std::vector<std::string> words =
      arguments.empty() ? std::vector<std::string>{"--help"} : arguments;
  const Parser& selected = parser.select(words, 0);
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::CallForVersion& version) {
    std::puts(version.what());
    return kSuccess;
  } catch (const CLI::Success& request) {
    return app.exit(request);
  }
  return selected.run();
}

}  // namespace tusk::cli
