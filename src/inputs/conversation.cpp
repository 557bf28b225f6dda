#include "conversation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::inputs {
namespace {

/// The value under either spelling of a key, or null.
Json either_key(const Json& message, const char* openai, const char* sharegpt) {
  return message.is_object() ? message.value(openai, message.value(sharegpt, Json())) : Json();
}

std::string usual_role(const std::string& role) {
  static const std::map<std::string, std::string> roles{{"human", "user"},        {"gpt", "assistant"},
                                                        {"chatgpt", "assistant"}, {"bing", "assistant"},
                                                        {"bard", "assistant"},    {"model", "assistant"}};
  const auto name = lower(trim(role));
  return roles.contains(name) ? roles.at(name) : name;
}

/// A text, or a list of parts that are all texts.
std::optional<std::string> text_of_content(const Json& content) {
  if (content.is_string()) return content.get<std::string>();
  if (!content.is_array()) return std::nullopt;
  std::string text;
  for (const auto& part : content) {
    if (!part.contains("text") || !part.at("text").is_string()) return std::nullopt;
    text += part.at("text").get<std::string>();
  }
  return text;
}

bool is_users_turn(const protocol::Message& message) {
  return message.role == "user" && !trim(message.content).empty();
}

}  // namespace

bool is_conversation(const Json& value) {
  return value.is_array() && !value.empty() && !either_key(value.front(), "role", "from").is_null();
}

Conversation read_conversation(const Json& messages, const std::string& place) {
  Conversation conversation;
  for (const auto& message : messages) {
    const auto role = either_key(message, "role", "from");
    auto text = text_of_content(either_key(message, "content", "value"));
    if (!role.is_string() || !text) {
      throw unusable(place, fmt::format("its message {} is not a role with a text", conversation.size() + 1),
                     "Leave out conversations with images or with calls of tools.");
    }
    conversation.push_back({usual_role(role.get<std::string>()), std::move(*text)});
  }
  if (std::ranges::none_of(conversation, is_users_turn))
    throw unusable(place, R"(none of its messages has the role "user" and a text)", "Mend the roles, or leave it out.");
  while (conversation.back().role == "assistant") conversation.pop_back();
  return conversation;
}

std::string first_user_text(const Conversation& conversation) {
  return std::ranges::find_if(conversation, is_users_turn)->content;
}

}  // namespace wisdom::inputs
