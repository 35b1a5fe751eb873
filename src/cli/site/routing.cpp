#include "cli/site/routing.h"

#include <filesystem>

#include "cli/text.h"

namespace tusk::cli::site {
namespace {

constexpr std::string_view kScriptEnding = ".php";
constexpr const char* kIndex = "/index.php";

bool isFile(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent);
}

// Without dot segments and repeated slashes. Nothing if it leads out of the root.
std::optional<std::string> normalize(const std::string& path) {
  std::string normal;
  for (const std::string& segment : split(path, '/')) {
    if (segment == "..") {
      if (normal.empty()) return {};
      normal.resize(normal.rfind('/'));
    } else if (!segment.empty() && segment != ".") {
      normal += "/" + segment;
    }
  }
  return path.ends_with('/') ? normal + "/" : normal;
}

}  // namespace

Route routeOf(const Address& address, const std::string& root) {
  const std::optional<std::string> path = normalize(address.decodedPath());
  if (!path || path->find('\0') != std::string::npos) return {Route::Kind::Refused};
  for (size_t end = 0; end < path->size();) {
    end = std::min(path->find('/', end + 1), path->size());
    const std::string script = path->substr(0, end);
    if (script.ends_with(kScriptEnding) && isFile(root + script))
      return {Route::Kind::Script, script, path->substr(end)};
  }
  const std::string folder = path->substr(0, path->find_last_not_of('/') + 1);
  if (isFile(root + folder + kIndex)) return {Route::Kind::Script, folder + kIndex};
  if (isFile(root + *path) || isFile(root + folder + "/index.html"))
    return {Route::Kind::StaticFile};
  if (isFile(root + kIndex)) return {Route::Kind::Script, kIndex};
  return {Route::Kind::NoScript};
}

}  // namespace tusk::cli::site
