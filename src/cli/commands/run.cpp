#include <memory>

#include "cli/command.h"
#include "cli/php.h"
#include "cli/process.h"

namespace tusk::cli {

void addRun(Command& tusk) {
  Command& command = tusk.subcommand("run", "Run a script under Tusk");
  const auto program = std::make_shared<Program>();
  program->php.addOptionsTo(command);
  command.operand("SCRIPT", program->script, "The PHP program");
  command.remainder("ARGS", program->arguments, "Its arguments");
  command.endOptionsAtFirstWord();
  command.onRun([program]() -> int {
    const Php php{program->php};
    // PHP takes this process's place, and with it its input, signals and exit status.
    replaceProcess(php.command(php.withTusk(), {}, program->script, program->arguments));
  });
}

}  // namespace tusk::cli
