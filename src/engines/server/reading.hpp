#pragma once

#include "exchange.hpp"
#include "wisdom/protocol/answer.hpp"
#include "wisdom/protocol/server.hpp"

namespace wisdom::server {

/// What a whole, right reply holds.
struct Reading {
  std::vector<protocol::Answer> answers;  ///< One for each input.
  protocol::Reply reply;
  int chunks = 0;  ///< Of a stream, those with text.
  bool streamed = false;
  bool came_at_once = false;  ///< Its chunks were held back on their way, so their times say nothing.
};

/// Throws `Trouble` for any other reply.
[[nodiscard]] Reading read_reply(const Exchange& exchange, std::string_view api, std::size_t inputs);

}  // namespace wisdom::server
