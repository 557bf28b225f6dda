#include "event_stream.hpp"

#include <algorithm>
#include <array>

#include "wisdom/core/unicode.hpp"

namespace wisdom::server {
namespace {

void append_text(const Json& object, const char* key, std::string& text) {
  if (const auto found = object.find(key); found != object.end() && found->is_string())
    text += found->get_ref<const std::string&>();
}

/// A reasoning model's first tokens, and those of a call of a tool, are tokens too.
void append_texts(const Json& choice, std::string& text) {
  append_text(choice, "text", text);
  const auto message = choice.find(choice.contains("delta") ? "delta" : "message");
  if (message == choice.end()) return;
  const auto before = text.size();
  // Some servers repeat the same under two of these.
  for (const char* key : {"reasoning_content", "reasoning", "thinking"}) {
    if (text.size() == before) append_text(*message, key, text);
  }
  for (const char* key : {"content", "refusal"}) append_text(*message, key, text);
  if (!message->contains("tool_calls")) return;
  for (const auto& call : message->at("tool_calls")) {
    for (const char* key : {"name", "arguments"}) append_text(call.value("function", Json()), key, text);
  }
}

}  // namespace

bool is_error(const Json& reply) {
  const auto error = reply.find("error");
  static const std::array<Json, 3> harmless{false, "", 0};
  if (error != reply.end() && !error->empty() && std::ranges::count(harmless, *error) == 0) return true;
  return reply.contains("object") && reply.at("object") == "error";
}

void Generated::add(const Json& chunk, Clock::time_point now) {
  for (const char* key : {"usage", "timings"}) {
    if (const auto found = chunk.find(key); found != chunk.end() && found->is_object()) counts[key] = *found;
  }
  const auto choices = chunk.find("choices");
  if (choices == chunk.end() || choices->empty()) return;
  has_choice = true;
  const auto& choice = choices->at(0);
  const auto before = text.size();
  append_texts(choice, text);
  if (text.size() > before) {
    if (++chunks == 1) first_text = last_text = now;
    longest_gap = std::max<Duration>(longest_gap, now - std::exchange(last_text, now));
  }
  if (finish_reason) return;
  get_if_present(choice, "finish_reason", finish_reason);
  if (finish_reason == "") finish_reason.reset();
  finished = now;
}

std::optional<std::string> EventStream::add(std::string_view bytes, Clock::time_point now) {
  lines_.append(bytes);
  while (const auto line = lines_.take()) {
    if (!generated_.done && !read_line(trim(*line), now)) return data_.empty() ? *line : data_;
  }
  return std::nullopt;
}

bool EventStream::read_line(std::string_view line, Clock::time_point now) {
  if (line.empty()) return data_.empty() && !in_error_;
  const auto field = line.substr(0, line.find(':'));
  const auto value = trim(line.substr(std::min(field.size() + 1, line.size())));
  if (field == "event") in_error_ = value == "error";
  if (field != "data") return field.empty() || field == "event" || field == "id" || field == "retry";
  if (value == "[DONE]") {
    generated_.done = now;
    return data_.empty();
  }
  const auto chunk = as_json(data_.append(value));
  if (!chunk) return true;
  if (in_error_ || !chunk->is_object() || is_error(*chunk)) return false;
  try {
    generated_.add(*chunk, now);
  } catch (const Json::exception&) {
    return false;
  }
  data_.clear();
  return true;
}

}  // namespace wisdom::server
