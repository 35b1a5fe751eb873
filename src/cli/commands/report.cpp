#include <fmt/core.h>

#include <memory>

#include "cli/call_graph.h"
#include "cli/command.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cli/report/page.h"
#include "cli/text.h"

namespace tusk::cli {
namespace {

struct ReportOptions {
  Subject subject;
  std::string output = "tusk-report.html";
  std::string speedscope;
};

int writeReport(const ReportOptions& options) {
  const auto& [subject, page, speedscope] = options;
  const auto protect = [&](const std::vector<std::string>& inputs) {
    for (const std::string& output : {options.output, options.speedscope})
      requireNoInputAt(output, inputs);
  };
  if (page == speedscope || isSameFile(page, speedscope))
    throw std::runtime_error{"the page and the samples need a file each"};
  protect(subject.inputs());
  const Inspection inspection = subject.inspect();
  // Only the run shows what the script includes.
  for (const dump::Function& function : inspection.dump.functions) protect({function.file});
  const bool isPrinted = isStandardOutput(page) || isStandardOutput(speedscope);
  const auto write = [&](const std::string& path, const std::string& content) {
    writeFile(path, content);
    if (!isPrinted) fmt::print("Wrote {}\n", path);
  };
  write(page, report::pageOf(inspection, subject.title()));
  if (!speedscope.empty()) write(speedscope, speedscopeOf(inspection.dump, subject.title()));
  for (const std::string& notice : inspection.notices) printNote("tusk: " + printable(notice));
  return kSuccess;
}

}  // namespace

void addReport(Command& tusk) {
  Command& command = tusk.subcommand(
      "report", "Write an HTML page about where a script or a site spends its time");
  const auto options = std::make_shared<ReportOptions>();
  options->subject.addOptionsTo(command);
  command.remainder("ARGS", options->subject.program.arguments,
                    "Its arguments; put -- before them if any is an option");
  command.option("-o,--output", options->output, "The page to write");
  command.option("--speedscope", options->speedscope,
                 "Also write the samples to this file, for speedscope");
  command.onRun([options] { return writeReport(*options); });
}

}  // namespace tusk::cli
