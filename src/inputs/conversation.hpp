#pragma once

#include "entries.hpp"
#include "wisdom/core/json_fwd.hpp"

namespace wisdom::inputs {

/// A list of messages: OpenAI's, with `role` and `content`, or ShareGPT's, with `from` and `value`.
[[nodiscard]] bool is_conversation(const Json& value);

/// In OpenAI's roles, and up to the last message that isn't the assistant's, since the model is to answer that one.
/// Throws `Fault::input`, and names `place`.
[[nodiscard]] Conversation read_conversation(const Json& messages, const std::string& place);

[[nodiscard]] std::string first_user_text(const Conversation& conversation);

}  // namespace wisdom::inputs
