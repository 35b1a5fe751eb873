#include <fmt/core.h>

#include <memory>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/inspection.h"
#include "cli/report/page.h"

namespace tusk::cli {

void addReport(Command& tusk) {
  struct ReportOptions {
    Subject subject;
    std::string output = "tusk-report.html";
  };

  Command& command = tusk.subcommand("report", "Write an HTML page about a run or a server's dump");
  const auto options = std::make_shared<ReportOptions>();
  options->subject.addOptionsTo(command);
  command.remainder("ARGS", options->subject.program.arguments,
                    "Its arguments; put -- before them if any is an option");
  command.option("-o,--output", options->output, "The page to write");
  command.onRun([options] {
    writeFile(options->output,
              report::pageOf(options->subject.inspect(), options->subject.program.script));
    fmt::print("Wrote {}\n", options->output);
    return kSuccess;
  });
}

}  // namespace tusk::cli
