#include <fmt/core.h>

#include <memory>

#include "cli/command.h"
#include "saved_profile/file.h"
#include "saved_profile/merge.h"
#include "saved_profile/summary.h"

namespace tusk::cli {
namespace {

using saved_profile::Profile;

template <typename Action>
auto attempt(std::string_view verb, const std::string& path, Action action) {
  try {
    return action();
  } catch (const saved_profile::Error& error) {
    throw std::runtime_error{fmt::format("cannot {} {}: {}", verb, path, error.what())};
  }
}

Profile read(const std::string& path) {
  return attempt("read", path, [&] { return saved_profile::readFile(path); });
}

void addShow(Command& profile) {
  struct ProfileOptions {
    std::string path;
    int rows = 20;
  };
  Command& command = profile.subcommand("show", "Summarise a saved profile");
  const auto options = std::make_shared<ProfileOptions>();
  command.option("--top", options->rows, "How many functions to list (default: 20)");
  command.operand("PROFILE", options->path, "A file from Tusk\\save_profile()");
  command.onRun([options] {
    fmt::print("{}", summarize(read(options->path), options->rows));
    return kSuccess;
  });
}

void addMerge(Command& profile) {
  struct ProfileOptions {
    std::string output;
    std::vector<std::string> inputs;
  };
  Command& command = profile.subcommand("merge", "Combine the profiles of several hosts or pools");
  const auto options = std::make_shared<ProfileOptions>();
  command.option("-o,--output", options->output, "The file to write; it may be one of the inputs");
  command.remainder("PROFILES", options->inputs, "Files from Tusk\\save_profile()");
  command.onRun([options] {
    if (options->output.empty() || options->inputs.empty())
      throw std::runtime_error{"usage: tusk profile merge --output FILE PROFILES..."};
    Profile merged;
    for (const std::string& path : options->inputs) {
      const Profile next = read(path);
      if (merged.phpVersion.empty()) merged.phpVersion = next.phpVersion;
      attempt("merge", path, [&] { merge(merged, next); });
    }
    attempt("write", options->output, [&] { writeFile(options->output, merged); });
    return kSuccess;
  });
}

}  // namespace

void addProfile(Command& tusk) {
  Command& profile = tusk.subcommand("profile", "Show or merge saved profiles");
  addShow(profile);
  addMerge(profile);
}

}  // namespace tusk::cli
