#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "wisdom/core/json_fwd.hpp"

namespace wisdom::protocol {

/// The line that carries `body` as a message of this type.
[[nodiscard]] std::string to_line(std::string_view type, Json body);

/// Collects what is read from the other side, and hands it out line by line.
class LineBuffer {
 public:
  void append(std::string_view bytes) { bytes_ += bytes; }
  /// The next whole line, without its end.
  [[nodiscard]] std::optional<std::string> take();
  [[nodiscard]] std::size_t size() const { return bytes_.size() - taken_; }

 private:
  std::string bytes_;
  std::size_t taken_ = 0;
  std::size_t searched_ = 0;
};

}  // namespace wisdom::protocol
