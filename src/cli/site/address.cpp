#include "cli/site/address.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "cli/text.h"

namespace tusk::cli::site {
namespace {

std::string escapeAsBrowser(std::string_view text) {
  std::string escaped;
  for (const unsigned char byte : text) {
    const bool isPlain = byte > ' ' && byte <= '~' && byte != '"' && byte != '<' && byte != '>';
    escaped += isPlain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

}  // namespace

std::optional<Address> Address::parse(std::string_view text, const Address& base) {
  Address address = base;
  text = trim(text.substr(0, text.find('#')));
  if (!text.starts_with('/')) {
    const size_t separator = text.find("://");
    const std::string scheme = lowercase(text.substr(0, separator));
    if (separator == text.npos || (scheme != "http" && scheme != "https")) return {};
    text.remove_prefix(separator + 3);
    const std::string_view authority = text.substr(0, text.find_first_of("/?"));
    text.remove_prefix(authority.size());
    address.isSecure = scheme == "https";
    address.host = escapeAsBrowser(lowercase(authority.substr(authority.rfind('@') + 1)));
    if (address.host.empty()) return {};
  }
  address.target = (text.starts_with('/') ? "" : "/") + escapeAsBrowser(text);
  return address;
}

std::string Address::url() const { return (isSecure ? "https://" : "http://") + host + target; }

std::string Address::query() const {
  const size_t mark = target.find('?');
  return mark == target.npos ? "" : target.substr(mark + 1);
}

std::string Address::decodedPath() const {
  return unescape(target.substr(0, target.find('?')), "%");
}

std::string unescape(std::string_view text, std::string_view prefix) {
  std::string plain;
  while (!text.empty()) {
    uint8_t byte = text.front();
    const std::string_view digits = text.starts_with(prefix) ? text.substr(prefix.size(), 2) : "";
    const auto isDigit = [](unsigned char digit) { return std::isxdigit(digit) != 0; };
    const bool isEscape = std::ranges::count_if(digits, isDigit) == 2;
    if (isEscape) std::from_chars(digits.begin(), digits.end(), byte, 16);
    plain += static_cast<char>(byte);
    text.remove_prefix(isEscape ? prefix.size() + digits.size() : 1);
  }
  return plain;
}

}  // namespace tusk::cli::site
