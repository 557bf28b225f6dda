#include <algorithm>

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/paired/ab.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::paired {

Variation vary(Settings settings, std::span<const std::string> texts) {
  std::vector<std::string> keys;
  for (const std::string_view text : texts) {
    const auto equals = text.find('=');
    const auto key = text.substr(0, equals).substr(text.starts_with("--") ? 2 : 0);
    if (equals == std::string_view::npos || settings::option_named(key).role != settings::Role::workload) {
      throw bad_value(
          "--vs", text,
          "Give a flag that changes what is measured and its value for side B, such as threads=1 or model=new.ckpt.");
    }
    if (std::ranges::count(keys, key) == 0) {
      keys.emplace_back(key);
      reset(settings, key);
      for (const auto rival : settings::option_named(key).rivals) {
        if (std::ranges::count(keys, rival) == 0) reset(settings, rival);
      }
    }
    if (const auto value = text.substr(equals + 1); !value.empty()) backends::assign_checked(settings, key, value);
  }
  return {std::move(settings), std::move(keys)};
}

}  // namespace wisdom::paired
