#include <fmt/format.h>

#include "cli/command.h"
#include "cli/process.h"

int main(int count, char** arguments) {
  using namespace tusk::cli;
  try {
    return runCommandLine({arguments + 1, arguments + count}, [](Command& tusk) {
      addRun(tusk);
      addDoctor(tusk);
      addBench(tusk);
      addExplain(tusk);
      addReport(tusk);
      addCheck(tusk);
      addBisect(tusk);
      addProfile(tusk);
    });
  } catch (const Interrupted& interrupted) {
    interrupted.endProcess();
  } catch (const std::exception& error) {
    fmt::print(stderr, "tusk: {}\n", error.what());
  }
  return kTrouble;
}
