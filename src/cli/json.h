#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace tusk::cli {

// What --json prints. This hides nlohmann/json, which is slow to compile, from the commands.
class Json {
 public:
  using Members = std::initializer_list<std::pair<const char*, Json>>;

  Json();  // Null.
  Json(bool value);
  Json(double value);
  Json(int64_t value);
  Json(std::integral auto value) : Json(static_cast<int64_t>(value)) {}
  Json(const char* value) : Json(std::string{value}) {}
  Json(const std::string& value);
  Json(const std::vector<Json>& elements);
  Json(const std::vector<std::string>& elements)
      : Json(std::vector<Json>(elements.begin(), elements.end())) {}

  static Json object(Members members);
  static Json textOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

  // In both, bytes that are not UTF-8 become U+FFFD. The text is one line.
  std::string text() const;
  void print() const;

 private:
  std::shared_ptr<nlohmann::ordered_json> value_;
};

}  // namespace tusk::cli
