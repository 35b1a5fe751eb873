#include "cli/site/server.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/comparison.h"
#include "cli/php_info.h"

namespace tusk::cli::site {
namespace {

const IniLines kPoolSettings{
    // With the clock out of it, each run compiles the same code at the same request.
    "tusk.compile_budget=0", "opcache.file_update_protection=0",
    // Errors then come with the page, and stay out of the site's log.
    "log_errors=1", "error_log="};

// FPM comes first, since its php.ini is the one that a site runs with.
std::string findServer(const PhpChoice& choice) {
  const PhpInfo info{choice.command({}, {})};
  if (info.value("Server API").ends_with("FastCGI")) return choice.binary;
  const Php php{choice};
  for (const std::string& binary : {php.findFpm(), php.findCgi()}) {
    if (!binary.empty()) return binary;
  }
  throw std::runtime_error{
      fmt::format("there is no php-fpm or php-cgi beside {}; install one, or name it with --php",
                  choice.binary)};
}

}  // namespace

Server::Server(PhpChoice choice, bool eager)
    : choice_{std::move(choice)}, defaults_{kPoolSettings} {
  if (eager) defaults_.insert(defaults_.end(), kEagerSettings.begin(), kEagerSettings.end());
  choice_.binary = findServer(choice_);
  build_ = PhpInfo{choice_.command({}, {})}.build();
  const PhpInfo info{command(true, {})};
  if (info.value("Tusk JIT").empty())
    throw std::runtime_error{"Tusk is off: PHP cannot load tusk.so; `tusk doctor` says why"};
  if (info.value("Tusk JIT") != "enabled")
    throw std::runtime_error{"Tusk is off: " + info.value("Reason", "Tusk JIT")};
  isFpm_ = info.value("Server API").starts_with("FPM");
  hasOpcache_ = info.value("opcache.enable") == "On";
  if (hasOpcache_) retranslatesAfter_ = std::atol(info.value("tusk.retranslate_after").c_str());
  if (info.value("tusk.exclude") != "no value") exclusions_ = info.value("tusk.exclude");
  if (info.value("open_basedir") != "no value") openBasedir_ = info.value("open_basedir");
}

std::vector<std::string> Server::command(bool withTusk, const IniLines& overridden) const {
  PhpChoice choice = choice_;
  std::erase_if(choice.settings, [&](const std::string& line) {
    return valueIn(overridden, line.substr(0, line.find('='))).has_value();
  });
  return choice.command(defaults_, withTusk ? build_.withTusk() : kWithoutTusk);
}

std::string Server::describe() const {
  return fmt::format("PHP {} ({})", build_.name(), build_.binary);
}

}  // namespace tusk::cli::site
