#pragma once

#include <optional>
#include <string>

#include "wisdom/core/files.hpp"

namespace wisdom::suite {

/// A folder for results that can be written to, and that no other run uses while this object lives.
class ResultsFolder {
 public:
  /// Without a `chosen` one, a new `results/<name>/<time>`. Throws `Fault::input`.
  ResultsFolder(const std::optional<std::string>& chosen, std::string_view name);

  [[nodiscard]] const fs::path& path() const { return path_; }
  /// Removes what an earlier run wrote, and nothing else.
  void clear() const;

 private:
  fs::path path_;
  Descriptor lock_;
};

}  // namespace wisdom::suite
