#include <fmt/core.h>

#include <memory>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/inspection.h"
#include "cli/output.h"
#include "cli/report/page.h"

namespace tusk::cli {
namespace {

struct ReportOptions {
  Subject subject;
  std::string output = "tusk-report.html";
};

int writeReport(const ReportOptions& options) {
  const Program& program = options.subject.program;
  requireNoInputAt(options.output, program.inputs());
  const dump::Dump dump = options.subject.inspect();
  // Only the run shows what the script includes.
  for (const dump::Function& function : dump.functions)
    requireNoInputAt(options.output, {function.file});
  const bool isPrinted = isStandardOutput(options.output);
  writeFile(options.output, report::pageOf(dump, program.script));
  if (!isPrinted) fmt::print("Wrote {}\n", options.output);
  return kSuccess;
}

}  // namespace

void addReport(Command& tusk) {
  Command& command = tusk.subcommand("report", "Write an HTML page about a run or a server's dump");
  const auto options = std::make_shared<ReportOptions>();
  options->subject.addOptionsTo(command);
  command.remainder("ARGS", options->subject.program.arguments,
                    "Its arguments; put -- before them if any is an option");
  command.option("-o,--output", options->output, "The page to write");
  command.onRun([options] { return writeReport(*options); });
}

}  // namespace tusk::cli
