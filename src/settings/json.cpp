#include "wisdom/core/integer_json.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::settings {

void to_json(Json& json, const Settings& settings) {
  json = Json::object();
  for (const auto& option : options()) {
    std::visit([&](auto field) { put_if_present(json, option.name, settings.*field); }, option.field);
  }
}

void from_json(const Json& json, Settings& settings) {
  for (const auto& option : options()) {
    std::visit([&](auto field) { get_checked(json, option.name, settings.*field); }, option.field);
  }
}

}  // namespace wisdom::settings
