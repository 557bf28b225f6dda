#include "wisdom/protocol/answer.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "wisdom/core/base64.hpp"
#include "wisdom/protocol/integer_json.hpp"

namespace wisdom::protocol {
namespace {

std::vector<float> read_vector(std::string_view text) {
  const auto bytes = from_base64(text);
  if (bytes.empty() || bytes.size() % sizeof(float) != 0) throw std::invalid_argument("a vector is not of float32");
  std::vector<float> vector(bytes.size() / sizeof(float));
  std::memcpy(vector.data(), bytes.data(), bytes.size());
  return vector;
}

std::vector<double> read_scores(const Json& json, const char* key, const std::vector<std::string>& labels) {
  const auto scores = json.value(key, Json::array());
  // JSON has no NaN: writers put null in its place.
  if (std::ranges::any_of(scores, &Json::is_null)) throw NotANumber();
  if (scores.size() != labels.size()) throw std::invalid_argument("labels and scores differ in number");
  return scores;
}

Output read_output(const Json& json) {
  Output output;
  get_if_present(json, "labels", output.labels);
  get_if_present(json, "token_labels", output.token_labels);
  get_if_present(json, "text", output.text);
  if (json.contains("vector")) output.vector = read_vector(json["vector"].get<std::string>());
  if (!std::ranges::all_of(output.vector, [](float component) { return std::isfinite(component); })) throw NotANumber();
  output.scores = read_scores(json, "scores", output.labels);
  output.token_scores = read_scores(json, "token_scores", output.token_labels);
  output.labels.resize(std::min(output.labels.size(), kMostLabels));
  output.scores.resize(output.labels.size());
  return output;
}

}  // namespace

void to_json(Json& json, const Answer& answer) {
  Json output = Json::object();
  put_if_present(output, "labels", answer.output.labels);
  put_if_present(output, "scores", answer.output.scores);
  put_if_present(output, "token_labels", answer.output.token_labels);
  put_if_present(output, "token_scores", answer.output.token_scores);
  put_if_present(output, "text", answer.output.text);
  if (!answer.output.vector.empty()) output["vector"] = to_base64(std::as_bytes(std::span(answer.output.vector)));

  json = Json::object();
  put_if_present(json, "token_ids", answer.token_ids);
  put_if_present(json, "output", output);
  put_if_present(json, "cut_tokens", answer.cut_tokens);
  put_if_present(json, "text_tokens", answer.text_tokens);
  put_if_present(json, "unknown_tokens", answer.unknown_tokens);
  put_if_present(json, "output_tokens", answer.output_tokens);
  put_if_present(json, "reference_rank", answer.reference_rank);
  put_if_present(json, "note", answer.note);
}

void from_json(const Json& json, Answer& answer) {
  get_checked(json, "token_ids", answer.token_ids);
  if (const auto output = json.find("output"); output != json.end()) answer.output = read_output(*output);
  get_checked(json, "cut_tokens", answer.cut_tokens);
  get_checked(json, "text_tokens", answer.text_tokens);
  get_checked(json, "unknown_tokens", answer.unknown_tokens);
  get_checked(json, "output_tokens", answer.output_tokens);
  get_checked(json, "reference_rank", answer.reference_rank);
  get_if_present(json, "note", answer.note);
  if (const auto labelled = answer.output.token_labels.size();
      labelled > 0 && !answer.token_ids.empty() && labelled != answer.token_ids.size()) {
    throw std::invalid_argument("token_labels and token_ids differ in number");
  }
  for (const auto* key : {"cut_tokens", "text_tokens", "unknown_tokens", "output_tokens"}) {
    if (const auto count = json.find(key); count != json.end() && count->is_number() && *count < 0)
      throw std::invalid_argument(std::string(key).append(" is below 0"));
  }
  if (answer.reference_rank.value_or(1) < 1) throw std::invalid_argument("reference_rank is below 1");
}

}  // namespace wisdom::protocol
