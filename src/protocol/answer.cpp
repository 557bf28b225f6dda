#include "wisdom/protocol/answer.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "wisdom/core/base64.hpp"
#include "wisdom/core/integer_json.hpp"

namespace wisdom::protocol {
namespace {

bool is_absent(const Ranking& ranking) { return ranking.labels.empty(); }
bool is_absent(const TokenLabels& tokens) { return tokens.labels.empty(); }
bool is_absent(const Text& /*text*/) { return false; }
bool is_absent(const Vector& vector) { return vector.values.empty(); }

void put_prediction(Json& output, const Ranking& ranking) {
  output["labels"] = ranking.labels;
  put_if_present(output, "scores", ranking.scores);
}

void put_prediction(Json& output, const TokenLabels& tokens) {
  output["token_labels"] = tokens.labels;
  put_if_present(output, "token_scores", tokens.scores);
}

void put_prediction(Json& output, const Text& text) { output["text"] = text.text; }

void put_prediction(Json& output, const Vector& vector) {
  output["vector"] = to_base64(std::as_bytes(std::span(vector.values)));
}

Vector read_vector(std::string_view text) {
  const auto bytes = from_base64(text);
  if (bytes.empty() || bytes.size() % sizeof(float) != 0) throw std::invalid_argument("a vector is not of float32");
  std::vector<float> values(bytes.size() / sizeof(float));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) throw NotANumber();
  return {std::move(values)};
}

template <class Kind>
Kind read_labels(const Json& json, const char* labels_key, const char* scores_key) {
  Kind read;
  get_if_present(json, labels_key, read.labels);
  const auto scores = json.value(scores_key, Json::array());
  // JSON has no NaN: writers put null in its place.
  if (std::ranges::any_of(scores, &Json::is_null)) throw NotANumber();
  if (scores.size() != read.labels.size()) throw std::invalid_argument("labels and scores differ in number");
  scores.get_to(read.scores);
  return read;
}

Output read_output(const Json& json) {
  Output output;
  std::optional<std::string> text;
  get_if_present(json, "text", text);
  if (text) output.set(Text{std::move(*text)});
  if (json.contains("vector")) output.set(read_vector(json["vector"].get<std::string>()));
  auto ranking = read_labels<Ranking>(json, "labels", "scores");
  ranking.labels.resize(std::min(ranking.labels.size(), kMostLabels));
  ranking.scores.resize(ranking.labels.size());
  output.set(std::move(ranking));
  output.set(read_labels<TokenLabels>(json, "token_labels", "token_scores"));
  return output;
}

}  // namespace

void Output::set(Prediction prediction) {
  std::erase_if(predictions_, [&](const Prediction& held) { return held.index() == prediction.index(); });
  if (std::visit([](const auto& kind) { return is_absent(kind); }, prediction)) return;
  const auto later =
      std::ranges::find_if(predictions_, [&](const auto& held) { return held.index() > prediction.index(); });
  predictions_.insert(later, std::move(prediction));
}

void to_json(Json& json, const Answer& answer) {
  Json output = Json::object();
  for (const auto& prediction : answer.output.predictions()) {
    std::visit([&](const auto& kind) { put_prediction(output, kind); }, prediction);
  }

  json = Json::object();
  put_if_present(json, "token_ids", answer.token_ids);
  put_if_present(json, "output", output);
  put_if_present(json, "cut_tokens", answer.cut_tokens);
  put_if_present(json, "text_tokens", answer.text_tokens);
  put_if_present(json, "unknown_tokens", answer.unknown_tokens);
  put_if_present(json, "output_tokens", answer.output_tokens);
  put_if_present(json, "prompt_tokens", answer.prompt_tokens);
  put_if_present(json, "cached_tokens", answer.cached_tokens);
  put_if_present(json, "reference_rank", answer.reference_rank);
  put_if_present(json, "audio_ns", answer.audio);
  put_if_present(json, "warning", answer.warning);
  put_if_present(json, "note", answer.note);
}

void from_json(const Json& json, Answer& answer) {
  get_checked(json, "token_ids", answer.token_ids);
  if (const auto output = json.find("output"); output != json.end()) answer.output = read_output(*output);
  get_checked(json, "cut_tokens", answer.cut_tokens);
  get_checked(json, "text_tokens", answer.text_tokens);
  get_checked(json, "unknown_tokens", answer.unknown_tokens);
  get_checked(json, "output_tokens", answer.output_tokens);
  get_checked(json, "prompt_tokens", answer.prompt_tokens);
  get_checked(json, "cached_tokens", answer.cached_tokens);
  get_checked(json, "reference_rank", answer.reference_rank);
  get_if_present(json, "audio_ns", answer.audio);
  get_if_present(json, "warning", answer.warning);
  get_if_present(json, "note", answer.note);
  if (const auto* tokens = answer.output.get<TokenLabels>();
      tokens != nullptr && !answer.token_ids.empty() && tokens->labels.size() != answer.token_ids.size()) {
    throw std::invalid_argument("token_labels and token_ids differ in number");
  }
  for (const auto* key :
       {"cut_tokens", "text_tokens", "unknown_tokens", "output_tokens", "prompt_tokens", "cached_tokens"}) {
    if (const auto count = json.find(key); count != json.end() && count->is_number() && *count < 0)
      throw std::invalid_argument(std::string(key).append(" is below 0"));
  }
  if (answer.reference_rank.value_or(1) < 1) throw std::invalid_argument("reference_rank is below 1");
}

}  // namespace wisdom::protocol
