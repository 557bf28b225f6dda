#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/error.hpp"
#include "wisdom/core/files.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/engines/tasks/activation.hpp"

namespace wisdom::engines {

inline constexpr std::string_view kUsePython = "Without --backend and --optimize, Python runs the model's own weights.";

/// One dimension of a weight, and where it is set, so that a contradiction can be explained.
struct Dimension {
  std::int64_t size = 0;
  std::string source;  ///< "…/config.json sets hidden_size to 768"
};

/// A JSON object of a model's options, whose faults are reported with its path and the key.
class ConfigFile {
 public:
  explicit ConfigFile(fs::path path);
  /// Options that were read out of another kind of file. `alternative` is the advice when one of them is refused.
  ConfigFile(fs::path path, Json json, std::string_view alternative = kUsePython)
      : path_(std::move(path)), json_(std::move(json)), alternative_(alternative) {}
  /// A file that isn't there has no keys.
  [[nodiscard]] static ConfigFile if_present(const fs::path& path);

  [[nodiscard]] const fs::path& path() const { return path_; }

  /// Even as null.
  [[nodiscard]] bool contains(std::string_view key) const { return json_.contains(key); }
  /// The object under a key, which may be absent.
  [[nodiscard]] ConfigFile section(std::string_view key) const;

  /// `fallback` stands for an absent key and for null.
  template <class T>
  [[nodiscard]] T get(std::string_view key, T fallback) const {
    try {
      get_if_present(json_, key, fallback);
    } catch (const Json::exception& error) {
      throw damaged(key, describe(error));
    }
    return fallback;
  }

  /// A whole number above zero.
  [[nodiscard]] std::optional<std::int64_t> size(std::string_view key) const;

  /// Refuses the file as unsupported unless the key is absent, null or one of these values.
  void allow(std::string_view key, const std::vector<Json>& values) const;

  /// The entry that the key's value names. Refuses the file as unsupported if there is none.
  template <class T>
  [[nodiscard]] T choose(std::string_view key, const std::map<std::string, T>& table, std::string fallback) const {
    std::vector<Json> names;
    names.reserve(table.size());
    for (const auto& entry : table) names.emplace_back(entry.first);
    allow(key, names);
    return table.at(get(key, std::move(fallback)));
  }

  [[nodiscard]] Error damaged(std::string_view key, std::string_view cause) const;

 private:
  fs::path path_;
  Json json_;
  std::string_view alternative_ = kUsePython;
};

[[nodiscard]] Dimension read_dimension(const ConfigFile& config, std::string_view key, std::int64_t fallback);

/// The refusal of something in `file` that this engine doesn't implement.
[[nodiscard]] Error unsupported(const fs::path& file, std::string_view cause, std::string_view advice = kUsePython);

[[nodiscard]] Error checkpoint_fault(const fs::path& checkpoint, std::string_view cause, std::string_view advice);

}  // namespace wisdom::engines
