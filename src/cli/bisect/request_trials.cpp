#include "cli/bisect/trials.h"
#include "cli/site/replay.h"

namespace tusk::cli::bisect {
namespace {

class RequestTrials final : public Trials {
 public:
  RequestTrials(const site::SiteOptions& site, const ComparisonOptions& options)
      : replay_{site, options} {}

  std::optional<Difference> differenceWith(const IniLines& settings, Length length) override {
    if (length == Length::UpToDifference) return replay_.play(settings, enough_).difference;
    const site::Replay::Result result = replay_.play(settings);
    // With fewer functions compiled, the same fault may come later.
    constexpr size_t kLeeway = 100;
    enough_ = 2 * result.played + kLeeway;
    return result.difference;
  }

  void requireCompiledCode() const override { replay_.requireCompiledCode(); }
  TranslationLog log() const override { return replay_.log(); }
  std::string exclusions() const override { return replay_.server().exclusions(); }

 private:
  site::Replay replay_;
  size_t enough_ = site::Replay::kUntilWarm;
};

}  // namespace

std::unique_ptr<Trials> trialsOfRequests(const site::SiteOptions& site,
                                         const ComparisonOptions& options) {
  return std::make_unique<RequestTrials>(site, options);
}

}  // namespace tusk::cli::bisect
