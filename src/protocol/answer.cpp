#include "wisdom/protocol/answer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace wisdom::protocol {
namespace {

static_assert(std::endian::native == std::endian::little, "vectors are stored as little-endian float32");

constexpr std::string_view kBase64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// Written out, since linking a library for it would add that library's loading to every worker's startup.
std::string to_base64(const std::vector<float>& vector) {
  std::string text;
  unsigned bits = 0;
  int held = 0;
  for (const auto byte : std::as_bytes(std::span(vector))) {
    bits = (bits << 8U) | std::to_integer<unsigned>(byte);
    for (held += 8; held >= 6; held -= 6) text += kBase64[(bits >> (held - 6)) & 63U];
  }
  if (held > 0) text += kBase64[(bits << (6 - held)) & 63U];
  return text.append((4 - text.size() % 4) % 4, '=');
}

std::vector<float> from_base64(std::string_view text) {
  std::string bytes;
  unsigned bits = 0;
  int held = 0;
  for (const char letter : text.substr(0, text.find_last_not_of('=') + 1)) {
    const auto digit = kBase64.find(letter);
    if (digit == std::string_view::npos) throw std::invalid_argument("a vector is not in base64");
    bits = (bits << 6U) | static_cast<unsigned>(digit);
    for (held += 6; held >= 8; held -= 8) bytes += static_cast<char>(bits >> (held - 8));
  }
  if (bytes.empty() || bytes.size() % sizeof(float) != 0) throw std::invalid_argument("a vector is not of float32");
  std::vector<float> vector(bytes.size() / sizeof(float));
  std::memcpy(vector.data(), bytes.data(), bytes.size());
  return vector;
}

Output read_output(const Json& json) {
  Output output;
  get_if_present(json, "labels", output.labels);
  get_if_present(json, "text", output.text);
  if (json.contains("vector")) output.vector = from_base64(json["vector"].get<std::string>());
  const auto scores = json.value("scores", Json::array());
  // JSON has no NaN: writers put null in its place.
  if (std::ranges::any_of(scores, &Json::is_null) ||
      !std::ranges::all_of(output.vector, [](float component) { return std::isfinite(component); })) {
    throw NotANumber();
  }
  scores.get_to(output.scores);
  if (output.scores.size() != output.labels.size()) throw std::invalid_argument("labels and scores differ in number");
  output.labels.resize(std::min(output.labels.size(), kMostLabels));
  output.scores.resize(output.labels.size());
  return output;
}

}  // namespace

void to_json(Json& json, const Answer& answer) {
  Json output = Json::object();
  put_if_present(output, "labels", answer.output.labels);
  put_if_present(output, "scores", answer.output.scores);
  put_if_present(output, "text", answer.output.text);
  if (!answer.output.vector.empty()) output["vector"] = to_base64(answer.output.vector);

  json = Json::object();
  put_if_present(json, "token_ids", answer.token_ids);
  put_if_present(json, "output", output);
  put_if_present(json, "cut_tokens", answer.cut_tokens);
  put_if_present(json, "text_tokens", answer.text_tokens);
  put_if_present(json, "unknown_tokens", answer.unknown_tokens);
  put_if_present(json, "note", answer.note);
}

void from_json(const Json& json, Answer& answer) {
  get_if_present(json, "token_ids", answer.token_ids);
  if (const auto output = json.find("output"); output != json.end()) answer.output = read_output(*output);
  get_if_present(json, "cut_tokens", answer.cut_tokens);
  get_if_present(json, "text_tokens", answer.text_tokens);
  get_if_present(json, "unknown_tokens", answer.unknown_tokens);
  get_if_present(json, "note", answer.note);
}

}  // namespace wisdom::protocol
