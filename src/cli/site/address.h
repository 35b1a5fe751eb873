#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tusk::cli::site {

// What a browser asks for. The host only goes into the request's headers: nothing connects to it.
struct Address {
  // Takes a full URL, or a path with its query. Nothing if it is neither.
  static std::optional<Address> parse(std::string_view text, const Address& base);

  std::string url() const;
  std::string query() const;
  // The path with its escapes undone.
  std::string decodedPath() const;

  bool isSecure = false;
  std::string host = "localhost";  // With its port, if it has one.
  std::string target = "/";        // The path and the query, in printable ASCII.
};

// Turns each `prefix` that two hexadecimal digits follow into that byte.
std::string unescape(std::string_view text, std::string_view prefix);

}  // namespace tusk::cli::site
