#include "cli/site/request_list.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iconv.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "cli/files.h"
#include "cli/text.h"

namespace tusk::cli::site {
namespace {

constexpr const char* kUnreadable = "neither a URL nor a line of an access log";

// As PowerShell's ">" and Notepad's "Unicode" save it.
std::string fromUtf16(std::string bytes) {
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t left = bytes.size();
  size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  return left == 0 ? text : bytes;
}

std::vector<std::string> linesOf(const std::string& path) {
  std::string text = readFile(path);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) text = fromUtf16(text);
  if (text.substr(0, text.find('\n')).find('\0') != text.npos || text.starts_with("\x1F\x8B"))
    throw std::runtime_error{path + " is not text; if it is compressed, unpack it first"};
  return split(replaceAll(replaceAll(text, "\r\n", "\n"), "\r", "\n"), '\n');
}

// The quoted field behind the time, in the common and the combined format.
std::optional<std::string> loggedRequestOf(std::string_view line) {
  constexpr std::string_view kOpening = "] \"";
  const size_t opening = line.find(kOpening);
  if (opening == line.npos) return {};
  // Apache writes a quote as \", and nginx as \x22.
  const std::string rest = replaceAll(
      replaceAll(line.substr(opening + kOpening.size()), R"(\\)", R"(\x5C)"), R"(\")", R"(\x22)");
  const size_t closing = rest.find('"');
  return closing == rest.npos ? "" : unescape(rest.substr(0, closing), R"(\x)");
}

// A spreadsheet quotes a cell, and may have more columns.
std::string_view firstCellOf(std::string_view line) {
  if (line.starts_with('"')) return line.substr(1, line.find('"', 1) - 1);
  return trim(line.substr(0, std::min(line.find('\t'), line.find(" #"))));
}

// Takes "GET " from the front of the text, and " HTTP/1.1" from its end.
std::string takeMethod(std::string& text) {
  const size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (end == 0 || end == text.npos || text[end] != ' ') return "";
  std::string method = text.substr(0, end);
  text = trim(text.substr(end, std::max(text.rfind(" HTTP/"), end) - end));
  return method;
}

class ListReader {
 public:
  explicit ListReader(const SiteOptions& options) : limit_(options.limit) {
    if (options.requests.empty()) throw std::runtime_error{"--root needs --requests FILE"};
    if (options.root.empty()) throw std::runtime_error{"--requests needs --root DIRECTORY"};
    if (std::error_code absent; !std::filesystem::is_directory(options.root, absent))
      throw std::runtime_error{"the document root " + options.root + " is not a directory"};
    list_.root = std::filesystem::canonical(options.root);
    const bool hasScheme = options.host.find("://") != std::string::npos;
    const auto base = Address::parse(hasScheme ? options.host : "http://" + options.host, {});
    if (!base || base->target != "/")
      throw std::runtime_error{"--host takes a name, such as example.com or https://example.com"};
    base_ = *base;
  }

  void add(std::string_view line, int number) {
    line = trim(withoutByteOrderMark(line));
    if (line.empty() || line.starts_with('#')) return;
    if (const char* reason = addOrRefuse(line, number)) list_.omissions.add(reason, number);
  }

  RequestList take() { return std::move(list_); }

 private:
  const char* addOrRefuse(std::string_view line, int number) {
    const std::optional<std::string> logged = loggedRequestOf(line);
    std::string text = logged.value_or(std::string{firstCellOf(line)});
    const std::string method = takeMethod(text);
    if (logged && method.empty()) return kUnreadable;
    const std::optional<Address> address = Address::parse(completed(text), base_);
    if (!method.empty() && method != "GET" && (logged || address)) return "not GET";
    if (!address) return kUnreadable;
    const Route route = routeOf(*address, list_.root);
    if (route.kind == Route::Kind::StaticFile) return "a static file";
    if (route.kind == Route::Kind::NoScript) return "no such script, and no index.php in the root";
    if (route.kind == Route::Kind::Refused) return "a path that a web server refuses";
    if (list_.order.size() == limit_) return "beyond --limit";
    const auto [known, isNew] = indexes_.try_emplace(address->url(), list_.requests.size());
    if (isNew) list_.requests.push_back({*address, route, number});
    list_.order.push_back(known->second);
    return nullptr;
  }

  // People leave out the scheme, or the first slash. A lone word is rather a heading than a path.
  std::string completed(const std::string& text) const {
    if (text.starts_with('?')) return "/" + text;
    const std::string first = text.substr(0, text.find_first_of("/?"));
    if (first.empty() || first.ends_with(':') || text.find(' ') != text.npos) return text;
    if (first.ends_with(".php") || fileExists(list_.root + "/" + first)) return "/" + text;
    const bool hasPath = text[first.size()] == '/';
    const bool isHost = first.starts_with("www.") || first == base_.host ||
                        (hasPath && first.find_first_of(".:") != first.npos);
    if (isHost) return (base_.isSecure ? "https://" : "http://") + text;
    return first.size() < text.size() ? "/" + text : text;
  }

  size_t limit_;
  Address base_;
  RequestList list_;
  std::map<std::string, size_t> indexes_;
};

}  // namespace

void SiteOptions::addOptionsTo(Command& command) {
  command.option("--requests", requests,
                 "A list of URLs or an access log to play. The requests really run, many times");
  command.option("--root", root, "The document root for --requests");
  command.option("--host", host,
                 "The host of the requests that name none; https:// may precede it");
  command.option("--limit", limit, fmt::format("The most lines to take of --requests ({})", limit));
}

void Omissions::add(const std::string& reason, int line) {
  const auto known = std::ranges::find(tallies_, reason, &Tally::reason);
  if (known == tallies_.end()) return tallies_.push_back({reason, 1, line});
  ++known->lines;
}

std::vector<std::string> Omissions::describe() const {
  std::vector<std::string> texts;
  for (const auto& [reason, lines, firstLine] : tallies_) {
    texts.push_back(fmt::format("{} ({}line {}): {}", counted(lines, "line"),
                                lines > 1 ? "the first is " : "", firstLine, reason));
  }
  return texts;
}

Json Omissions::toJson() const {
  std::vector<Json> entries;
  for (const auto& [reason, lines, firstLine] : tallies_) {
    entries.push_back(
        Json::object({{"reason", reason}, {"lines", lines}, {"firstLine", firstLine}}));
  }
  return entries;
}

RequestList RequestList::read(const SiteOptions& options) {
  ListReader reader{options};
  int number = 0;
  for (const std::string& line : linesOf(options.requests)) reader.add(line, ++number);
  RequestList list = reader.take();
  if (list.order.empty()) {
    throw std::runtime_error{fmt::format("{} has no request to play{}{}", options.requests,
                                         list.omissions.isEmpty() ? "" : "; left out are ",
                                         fmt::join(list.omissions.describe(), "; "))};
  }
  return list;
}

}  // namespace tusk::cli::site
