#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace tusk::cli {

// Exit statuses, as diff(1) has them.
inline constexpr int kSuccess = 0;
inline constexpr int kFinding = 1;  // The command has worked, and found something wrong.
inline constexpr int kTrouble = 2;  // It has thrown; main() prints the message as one line.

// Describes a subcommand. The variables that it is given must outlive the parsing.
// This hides CLI11, which is slow to compile, from all files but command_line.cpp.
class Command {
 public:
  virtual Command& subcommand(const std::string& name, const std::string& help) = 0;
  virtual void flag(const std::string& names, bool& value, const std::string& help) = 0;
  virtual void option(const std::string& names, std::string& value, const std::string& help) = 0;
  virtual void option(const std::string& names, int& positive, const std::string& help) = 0;
  virtual void option(const std::string& names, std::vector<std::string>& repeated,
                      const std::string& help) = 0;
  virtual void operand(const std::string& name, std::string& value, const std::string& help) = 0;
  virtual void optionalOperand(const std::string& name, std::string& value,
                               const std::string& help) = 0;
  // The words after the last operand, and all after "--", exactly as they were typed.
  virtual void remainder(const std::string& name, std::vector<std::string>& words,
                         const std::string& help) = 0;
  // Makes options that follow the first word a part of the remainder.
  virtual void endOptionsAtFirstWord() = 0;
  // The action returns the exit status.
  virtual void onRun(std::function<int()> action) = 0;

 protected:
  ~Command() = default;
};

// Each is a file in commands/, and is listed in main.cpp.
void addBench(Command& tusk);
void addBisect(Command& tusk);
void addCheck(Command& tusk);
void addDoctor(Command& tusk);
void addExplain(Command& tusk);
void addProfile(Command& tusk);
void addReport(Command& tusk);
void addRun(Command& tusk);

// Parses the arguments and runs the subcommand that they name.
int runCommandLine(const std::vector<std::string>& arguments, void (*describe)(Command& tusk));

}  // namespace tusk::cli
