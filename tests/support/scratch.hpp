#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "wisdom/core/files.hpp"

namespace wisdom::test {

/// A new folder, removed with all that it holds.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] fs::path operator/(const fs::path& name) const { return path_ / name; }
  /// Makes the folders on the way, and returns the file's path.
  fs::path write(const fs::path& name, std::string_view content) const;

 private:
  fs::path path_;
};

/// Sets an environment variable, or with no value removes it, for its own lifetime.
class Variable {
 public:
  Variable(std::string name, const std::optional<std::string>& value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

 private:
  std::string name_;
  std::optional<std::string> before_;
};

/// The message of the `Error` that `action` throws. Fails the test if it throws none, or one of another fault.
std::string error_of(Fault fault, const std::function<void()>& action);

}  // namespace wisdom::test
