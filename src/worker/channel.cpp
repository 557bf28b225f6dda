#include "wisdom/worker/channel.hpp"

#include <array>
#include <cstdio>

#include <fcntl.h>
#include <unistd.h>

#include "wisdom/core/json.hpp"
#include "wisdom/protocol/messages.hpp"

namespace wisdom::worker {

bool has_front_end() {
  if (fcntl(protocol::kDescriptor, F_GETFD) >= 0) return true;
  std::fputs("This program is a worker that wisdom-bench starts. Run wisdom-bench instead.\n", stderr);
  return false;
}

void send(std::string_view type, Json body) {
  if (!write_all(protocol::kDescriptor, protocol::to_line(type, std::move(body)))) std::_Exit(1);
}

std::optional<Json> receive(protocol::LineBuffer& lines) {
  std::array<char, 1U << 16U> block{};
  for (;;) {
    if (const auto line = lines.take()) return parse_json(*line, "a request", Fault::input);
    const auto count = TEMP_FAILURE_RETRY(read(protocol::kDescriptor, block.data(), block.size()));
    if (count <= 0) return std::nullopt;
    lines.append({block.data(), static_cast<std::size_t>(count)});
  }
}

}  // namespace wisdom::worker
