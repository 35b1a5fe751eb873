#pragma once

#include <memory>

#include "cli/comparison.h"
#include "cli/site/request_list.h"

namespace tusk::cli::bisect {

// Runs the same work under Tusk again and again, each time with other settings.
class Trials {
 public:
  enum class Length {
    Whole,
    UpToDifference,  // It may end some time after the point where the last whole run differed.
  };

  virtual ~Trials() = default;

  virtual std::optional<Difference> differenceWith(const IniLines& settings, Length length) = 0;
  // Throws if the last run has shown nothing, because Tusk took no part in it.
  virtual void requireCompiledCode() const = 0;
  virtual TranslationLog log() const = 0;  // Of the last run.
  // The user's own tusk.exclude, which the advice has to keep.
  virtual std::string exclusions() const = 0;
};

// Both first run the work on the interpreter. The options must outlive the trials.
std::unique_ptr<Trials> trialsOfCommand(const std::vector<std::string>& command,
                                        const ComparisonOptions& options);
std::unique_ptr<Trials> trialsOfRequests(const site::SiteOptions& site,
                                         const ComparisonOptions& options);

}  // namespace tusk::cli::bisect
