#include "wisdom/protocol/lines.hpp"

#include "wisdom/core/json.hpp"

namespace wisdom::protocol {

std::string to_line(std::string_view type, Json body) {
  body["type"] = type;
  return dump_json(body) + '\n';
}

std::optional<std::string> LineBuffer::take() {
  const auto end = bytes_.find('\n', searched_);
  if (end == std::string::npos) {
    bytes_.erase(0, std::exchange(taken_, 0));
    searched_ = bytes_.size();
    return std::nullopt;
  }
  auto line = bytes_.substr(taken_, end - taken_);
  taken_ = searched_ = end + 1;
  return line;
}

}  // namespace wisdom::protocol
