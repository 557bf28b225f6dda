#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace wisdom {

/// Whose fault an error is, which decides a case's status and the exit code.
enum class Fault {
  input,          ///< Flags, a sentence file, a record or the folder for results: nothing runs.
  model_missing,  ///< No such model, or no way to get it.
  model_files,    ///< The model is there, but a file is absent, damaged or contradicts another.
  unsupported,    ///< Sound files that ask for something we don't implement.
  unsuited,       ///< Flags that don't suit the model, whichever back end runs it.
};

/// Reads as up to three lines: what failed and in which file, the cause, and what to do.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, std::string_view what, std::string_view cause, std::string_view advice = {});

  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

/// For a value that `flag`, which has its dashes, cannot take.
[[nodiscard]] Error bad_value(std::string_view flag, std::string_view value, std::string_view advice);

/// The second line of an error's message, or its only one.
[[nodiscard]] std::string_view cause_of(std::string_view message);

/// The system's words for the current `errno`.
[[nodiscard]] std::string errno_text();

}  // namespace wisdom
