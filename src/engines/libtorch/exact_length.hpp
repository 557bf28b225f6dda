#pragma once

#include <map>
#include <string>

#include "wisdom/engines/libtorch/task.hpp"

namespace wisdom::libtorch {

/// Frames the inputs that ask for a number of tokens.
class ExactLength {
 public:
  ExactLength(const Blueprint& blueprint, const Task& task) : blueprint_(blueprint), task_(task) {}

  /// Throws `Fault::unsupported` for a length that the model or the text cannot have.
  [[nodiscard]] Framed frame(const std::string& text, int tokens);

 private:
  [[nodiscard]] std::string repeat(const std::string& text, int tokens) const;

  const Blueprint& blueprint_;
  const Task& task_;
  /// By length and text, so that only an input's first call pays for finding the number of copies.
  std::map<int, std::map<std::string, std::string>> repeated_;
};

}  // namespace wisdom::libtorch
