#include "cli/site/dump_page.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "cli/site/fastcgi.h"
#include "cli/text.h"

namespace tusk::cli::site {
namespace {

constexpr std::chrono::seconds kPatience{60};
constexpr size_t kQuotedBytes = 200;

// A visitor can set only variables that begin with HTTP_. Other output may come before and after,
// so NULs set the answer apart.
constexpr const char* kScript = R"php(<?php
if (getenv('TUSK_DUMP') !== false) {
    $dump = function_exists('Tusk\dump') ? Tusk\dump() : 'it has no function Tusk\dump()';
    echo "\0", $dump ?: 'opcache.restrict_api forbids it; name a folder that it allows with --root', "\0";
}
)php";

std::string complaintOf(const fastcgi::Reply& reply) {
  if (reply.end == fastcgi::Reply::End::Endless) return "no worker has answered in time";
  if (reply.end == fastcgi::Reply::End::Dropped) return "nothing answers there";
  const std::string& text = reply.errors.empty() ? reply.output : reply.errors;
  const std::string_view line = trim(std::string_view{text}.substr(0, text.find('\n')));
  return fmt::format("it says {:?}; if it may not read temporary files, name a folder with --root",
                     line.substr(0, kQuotedBytes));
}

}  // namespace

DumpPage::DumpPage(const std::string& parent)
    : directory_{parent}, script_{directory_.file("dump.php")} {
  using std::filesystem::perms;
  writeFile(script_, kScript);
  std::filesystem::permissions(script_, perms{0644});
  std::filesystem::permissions(folder(), perms{0711});
}

dump::Dump DumpPage::fetch(const std::string& socket) const {
  const auto refusal = [&](std::string_view cause) {
    return std::runtime_error{fmt::format("the pool at {} gives no dump: {}", socket, cause)};
  };
  if (access(socket.c_str(), W_OK) != 0) throw refusal(std::strerror(errno));
  const fastcgi::Reply reply = fastcgi::request(socket,
                                                {{"TUSK_DUMP", "1"},
                                                 {"REQUEST_METHOD", "GET"},
                                                 {"REDIRECT_STATUS", "200"},
                                                 {"SCRIPT_NAME", "/dump.php"},
                                                 {"SCRIPT_FILENAME", script_}},
                                                fastcgi::Deadline::clock::now() + kPatience);
  const std::vector<std::string> parts = split(reply.output, '\0');
  if (parts.size() < 2) throw refusal(complaintOf(reply));
  if (!parts[1].starts_with('{')) throw refusal(parts[1]);
  try {
    return dump::fromJson(parts[1]);
  } catch (const std::runtime_error& error) {
    throw refusal(error.what());
  }
}

}  // namespace tusk::cli::site
