#include "cli/json.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace tusk::cli {

using Value = nlohmann::ordered_json;

Json::Json() : value_{std::make_shared<Value>()} {}
Json::Json(bool value) : Json() { *value_ = value; }
Json::Json(double value) : Json() { *value_ = value; }
Json::Json(int64_t value) : Json() { *value_ = value; }
Json::Json(const std::string& value) : Json() { *value_ = value; }

Json::Json(const std::vector<Json>& elements) : Json() {
  *value_ = Value::array();
  for (const Json& element : elements) value_->push_back(*element.value_);
}

Json Json::object(Members members) {
  Json object;
  for (const auto& [name, member] : members) (*object.value_)[name] = *member.value_;
  return object;
}

std::string Json::text() const {
  return value_->dump(-1, ' ', false, Value::error_handler_t::replace) + "\n";
}

void Json::print() const {
  fmt::print("{}\n", value_->dump(2, ' ', false, Value::error_handler_t::replace));
}

}  // namespace tusk::cli
