#include "wisdom/engines/tasks/config_file.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::engines {

ConfigFile::ConfigFile(fs::path path) : path_(std::move(path)), json_(read_config_json(path_)) {
  if (!json_.is_object()) {
    throw Error(Fault::model_files, fmt::format("cannot read {}", path_.string()), "it is not a JSON object",
                "Use the file that was saved with this model.");
  }
}

ConfigFile ConfigFile::if_present(const fs::path& path) {
  return fs::exists(path) ? ConfigFile(path) : ConfigFile(path, Json::object());
}

ConfigFile ConfigFile::section(std::string_view key) const {
  auto object = get(key, Json::object());
  if (!object.is_object()) throw damaged(key, "it is not a JSON object");
  return {path_, std::move(object), alternative_};
}

std::optional<std::int64_t> ConfigFile::size(std::string_view key) const {
  const auto value = get(key, Json());
  if (value.is_null()) return std::nullopt;
  if (!value.is_number_integer() || value < 1 || value > INT32_MAX) {
    throw damaged(key, fmt::format("{} is not a whole number from 1 to {}", clip(dump_json(value), 60), INT32_MAX));
  }
  return value.get<std::int64_t>();
}

void ConfigFile::allow(std::string_view key, const std::vector<Json>& values) const {
  const auto value = get(key, Json());
  if (value.is_null() || std::ranges::find(values, value) != values.end()) return;
  auto cause = fmt::format("it sets {} to {}, which is not implemented", key, clip(dump_json(value), 120));
  if (!values.empty()) cause += fmt::format("; implemented: {}", dump_json(Json(values)));
  throw unsupported(path_, cause, alternative_);
}

Error ConfigFile::damaged(std::string_view key, std::string_view cause) const {
  return {Fault::model_files, fmt::format("cannot read {}", path_.string()), fmt::format("{}: {}", key, cause),
          "Use the file that was saved with this model."};
}

Dimension read_dimension(const ConfigFile& config, std::string_view key, std::int64_t fallback) {
  const auto size = config.size(key);
  return {size.value_or(fallback), fmt::format("{} {} {} {} {}", config.path().string(), size ? "sets" : "leaves", key,
                                               size ? "to" : "at its default,", size.value_or(fallback))};
}

Error unsupported(const fs::path& file, std::string_view cause, std::string_view advice) {
  return {Fault::unsupported, fmt::format("the native engine cannot run {}", file.string()), cause, advice};
}

Error checkpoint_fault(const fs::path& checkpoint, std::string_view cause, std::string_view advice) {
  return {Fault::model_files, fmt::format("cannot load the checkpoint {}", checkpoint.string()), cause, advice};
}

}  // namespace wisdom::engines
