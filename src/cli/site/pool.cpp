#include "cli/site/pool.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <thread>

#include "cli/site/fastcgi.h"
#include "cli/text.h"

namespace tusk::cli::site {
namespace {

using End = fastcgi::Reply::End;

constexpr double kSecondsToStart = 120;  // Preloading takes a while.
constexpr double kSecondsToDie = 2;
constexpr std::chrono::milliseconds kPause{2};

// Its paths are relative to FPM's prefix, and so need no quoting.
constexpr const char* kFpmConfiguration = R"(error_log = fpm.log
[tusk]
listen = socket
listen.mode = 0600
clear_env = no
pm = static
pm.max_children = 1
)";

fastcgi::Deadline after(double seconds) {
  return fastcgi::Deadline::clock::now() + std::chrono::milliseconds{std::llround(1e3 * seconds)};
}

std::map<std::string, std::string> variablesOf(const Request& request, const std::string& root) {
  const auto& [address, route, line] = request;
  const size_t colon = address.host.ends_with(']') ? std::string::npos : address.host.rfind(':');
  const std::string usualPort = address.isSecure ? "443" : "80";
  std::map<std::string, std::string> variables{
      {"GATEWAY_INTERFACE", "CGI/1.1"},
      {"SERVER_SOFTWARE", "tusk"},
      {"SERVER_PROTOCOL", "HTTP/1.1"},
      {"SERVER_NAME", address.host.substr(0, colon)},
      {"SERVER_PORT", colon == std::string::npos ? usualPort : address.host.substr(colon + 1)},
      {"SERVER_ADDR", "127.0.0.1"},
      {"REMOTE_ADDR", "127.0.0.1"},
      {"REDIRECT_STATUS", "200"},
      {"REQUEST_METHOD", "GET"},
      {"REQUEST_SCHEME", address.isSecure ? "https" : "http"},
      {"REQUEST_URI", address.target},
      {"QUERY_STRING", address.query()},
      {"DOCUMENT_ROOT", root},
      {"SCRIPT_NAME", route.script},
      {"SCRIPT_FILENAME", root + route.script},
      {"HTTP_HOST", address.host},
      {"HTTP_ACCEPT", "text/html,*/*;q=0.8"},
      {"HTTP_USER_AGENT", "tusk/" TUSK_VERSION}};
  if (address.isSecure) variables["HTTPS"] = "on";
  if (!route.pathInfo.empty()) variables["PATH_INFO"] = route.pathInfo;
  return variables;
}

Page pageOf(const fastcgi::Reply& reply) {
  constexpr std::string_view kBlankLine = "\r\n\r\n";
  constexpr std::string_view kStatus = "status: ";
  const size_t blank = reply.output.find(kBlankLine);
  Page page{"status 200", true};
  for (const std::string& header : split(reply.output.substr(0, blank), '\n')) {
    if (lowercase(header).starts_with(kStatus))
      page.end = "status " + header.substr(kStatus.size(), 3);
    page.parts[Page::kHeaders].append(trim(header)).append("\n");
  }
  if (blank != std::string::npos)
    page.parts[Page::kBody] = reply.output.substr(blank + kBlankLine.size());
  page.parts[Page::kErrors] = reply.errors;
  return page;
}

}  // namespace

Pool::Pool(const Server& server, std::string root, bool withTusk, const IniLines& settings)
    : root_{std::move(root)},
      launch_{server.command(withTusk, settings), environmentScanning(directory_.path())} {
  // A list of functions can be too long for a command line.
  writeFile(directory_.file("tusk.ini"), fmt::format("{}\n", fmt::join(settings, "\n")));
  std::vector<std::string>& command = launch_.command;
  if (server.isFpm()) {
    writeFile(directory_.file("fpm.conf"), kFpmConfiguration);
    command.insert(command.end(), {"--nodaemonize", "--allow-to-run-as-root", "--prefix",
                                   directory_.path(), "--fpm-config", directory_.file("fpm.conf")});
  } else {
    command.insert(command.end(), {"-b", socket()});
    launch_.environment.insert({{"PHP_FCGI_CHILDREN", "0"}, {"PHP_FCGI_MAX_REQUESTS", "0"}});
  }
}

Page Pool::fetch(const Request& request, double secondsAllowed) {
  if (!daemon_) start();
  const fastcgi::Deadline deadline = after(secondsAllowed);
  const fastcgi::Reply reply = fastcgi::request(socket(), variablesOf(request, root_), deadline);
  const End end = reply.end == End::Complete ? fastcgi::ping(socket(), deadline) : reply.end;
  if (end == End::Complete && !death()) return pageOf(reply);
  const Page lost{end == End::Endless ? "no end within the limit" : awaitDeath()};
  stop();
  return lost;
}

void Pool::start() {
  std::filesystem::remove(socket());
  writeFile(directory_.file("output"), "");
  writeFile(directory_.file("fpm.log"), "");
  daemon_.emplace(launch_, directory_.file("output"));
  const fastcgi::Deadline deadline = after(kSecondsToStart);
  while (fastcgi::ping(socket(), deadline) != End::Complete) {
    if (death() || fastcgi::Deadline::clock::now() > deadline) {
      const std::string output = readFile(directory_.file("output"));
      throw std::runtime_error{fmt::format("{} does not start: {}", launch_.command.front(),
                                           replaceAll(trim(output), "\n", " "))};
    }
    std::this_thread::sleep_for(kPause);
  }
}

// php-cgi is its own worker. FPM's master outlives one, and logs how it ended.
std::optional<std::string> Pool::death() const {
  std::optional<Outcome> outcome = daemon_->outcome();
  const std::string log = readFile(directory_.file("fpm.log"));
  for (const auto& [words, field] : {std::pair{" exited on signal ", &Outcome::signal},
                                     std::pair{" exited with code ", &Outcome::status}}) {
    if (const size_t at = log.find(words); at != std::string::npos)
      outcome.emplace().*field = std::atoi(log.c_str() + at + std::strlen(words));
  }
  if (!outcome) return {};
  return "the worker died, with " + outcome->describeEnd();
}

std::string Pool::awaitDeath() const {
  const fastcgi::Deadline deadline = after(kSecondsToDie);
  while (!death() && fastcgi::Deadline::clock::now() < deadline)
    std::this_thread::sleep_for(kPause);
  return death().value_or("the worker dropped the connection");
}

}  // namespace tusk::cli::site
