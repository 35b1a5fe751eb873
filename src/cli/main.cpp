#include <cstdio>
#include <system_error>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/process.h"

int main(int count, char** arguments) {
  using namespace tusk::cli;
  guardStandardStreams();
  try {
    const int status = runCommandLine({arguments + 1, arguments + count}, [](Command& tusk) {
      addRun(tusk);
      addDoctor(tusk);
      addBench(tusk);
      addExplain(tusk);
      addReport(tusk);
      addCheck(tusk);
      addBisect(tusk);
      addProfile(tusk);
    });
    flushOutput();
    return status;
  } catch (const Interrupted& interrupted) {
    interrupted.endProcess();
  } catch (const std::system_error& error) {
    printNote(std::ferror(stdout) != 0
                  ? "tusk: cannot write to standard output: " + error.code().message()
                  : "tusk: " + std::string{error.what()});
  } catch (const std::exception& error) {
    printNote("tusk: " + std::string{error.what()});
  }
  return kTrouble;
}
