#include "reading.hpp"

#include <cmath>

#include <fmt/format.h>

#include "wisdom/core/pattern.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/settings/settings.hpp"

namespace wisdom::server {
namespace {

/// No model writes one answer as fast, and we read chunks that lie waiting faster still.
constexpr Duration kShortestChunkGap = std::chrono::microseconds(100);
constexpr std::size_t kKeptColumns = 1000;

std::optional<double> number_at(const Json& json, const char* pointer) {
  const Json::json_pointer place(pointer);
  if (!json.is_object() || !json.contains(place) || !json[place].is_number()) return std::nullopt;
  const auto number = json[place].get<double>();
  return number >= 0 && number < 1e15 ? std::optional(number) : std::nullopt;
}

/// OpenAI's key, or else llama.cpp's.
std::optional<int> count_at(const Json& json, const char* pointer, const char* other) {
  auto count = number_at(json, pointer);
  if (!count) count = number_at(json, other);
  return count && *count < 1e9 ? std::optional(static_cast<int>(*count)) : std::nullopt;
}

/// As llama.cpp, Ollama's own API or the header Server-Timing tell it.
std::optional<double> own_time_ns(const Exchange& exchange, const Json& json) {
  if (const auto prompt = number_at(json, "/timings/prompt_ms"))
    return 1e6 * (*prompt + number_at(json, "/timings/predicted_ms").value_or(0));
  if (const auto total = number_at(json, "/total_duration")) return total;
  // A stream's headers come before its work. Several entries may overlap, so only their total tells.
  const auto header = exchange.stream() == nullptr ? exchange.header("server-timing") : std::nullopt;
  if (!header) return std::nullopt;
  const bool several = header->find(',') != std::string::npos;
  const auto found = find_pattern(
      several ? "(^|,) *total *;[^,]*dur=([0-9]{1,9}([.][0-9]+)?)" : "(^|;) *dur=([0-9]{1,9}([.][0-9]+)?)", *header);
  return found.empty() ? std::nullopt : std::optional(1e6 * std::stod(found[2]));
}

void add_counts(const Exchange& exchange, const Json& json, Reading& reading) {
  const auto whole = static_cast<double>(Duration(exchange.ended() - exchange.sent()).count());
  if (const auto own = own_time_ns(exchange, json); own > 0 && *own + 1 < whole)
    reading.reply.overhead = Duration(std::llround(whole - *own));
  if (reading.answers.size() > 1) return;
  auto& answer = reading.answers.front();
  if (const auto tokens = count_at(json, "/usage/prompt_tokens", "/usage/input_tokens"); tokens > 0)
    answer.prompt_tokens = tokens;
  answer.cached_tokens = count_at(json, "/usage/prompt_tokens_details/cached_tokens", "/timings/cache_n");
}

void time_tokens(const Generated& generated, Clock::time_point sent, Reading& reading) {
  auto& reply = reading.reply;
  if (generated.chunks == 0) return;
  reply.first_token = generated.first_text - sent;
  const int later = reply.tokens.value_or(generated.chunks) - 1;
  if (generated.last_text - generated.first_text <= kShortestChunkGap * (generated.chunks - 1)) {
    // Two chunks may meet by chance, and the closing token has none.
    reading.came_at_once = later > 2;
    return;
  }
  reply.longest_gap = generated.longest_gap;
  if (!reply.tokens || later < 1) return;
  // The closing token counts, has no text, and takes a step like any other.
  const bool closed = generated.finish_reason == "stop" && *reply.tokens > generated.chunks;
  reply.later_token =
      (std::max(generated.last_text, closed ? generated.finished : sent) - generated.first_text) / later;
}

Reading read_generated(const Exchange& exchange) {
  if (auto trouble = exchange.trouble()) throw std::move(*trouble);
  Generated whole;
  if (exchange.stream() == nullptr) whole.add(exchange.json(), exchange.ended());
  const auto& generated = exchange.stream() != nullptr ? *exchange.stream() : whole;
  if (!generated.has_choice) throw exchange.wrong("no choices", "Check --api. For a form of its own, use --api json.");
  if (generated.finish_reason == "error" || generated.finish_reason == "abort")
    throw exchange.wrong(fmt::format("the finish_reason \"{}\"", *generated.finish_reason), "Its log may say why.");
  Reading reading{.chunks = generated.chunks, .streamed = exchange.stream() != nullptr};
  if (const auto tokens = count_at(generated.counts, "/usage/completion_tokens", "/timings/predicted_n"); tokens > 0)
    reading.reply.tokens = tokens;
  reading.answers.push_back({.output = protocol::Text{generated.text}, .output_tokens = reading.reply.tokens});
  add_counts(exchange, generated.counts, reading);
  if (reading.streamed) time_tokens(generated, exchange.sent(), reading);
  return reading;
}

/// In the order of the inputs, which each names by its `index`.
std::vector<const Json*> in_order(const Exchange& exchange, const Json& entries, std::size_t inputs) {
  std::vector<const Json*> ordered(inputs);
  for (std::size_t place = 0; const auto& entry : entries) {
    if (const auto index = entry.value("index", place++); index < inputs) ordered[index] = &entry;
  }
  if (entries.size() == inputs && std::ranges::count(ordered, nullptr) == 0) return ordered;
  throw exchange.wrong(fmt::format("{} for {}", counted(entries.size(), "result"), counted(inputs, "input")),
                       "Check --api and any --body.");
}

protocol::Vector read_vector(const Exchange& exchange, const Json& entry) {
  const auto& numbers = entry.at("embedding");
  const auto is_finite = [](const Json& number) { return number.is_number() && std::isfinite(number.get<float>()); };
  if (numbers.is_array() && !numbers.empty() && std::ranges::all_of(numbers, is_finite))
    return {numbers.get<std::vector<float>>()};
  throw exchange.wrong("an embedding that is no list of finite numbers", "Check its model, and that it pools.");
}

Reading read_whole(const Exchange& exchange, std::string_view api, std::size_t inputs) {
  const auto json = exchange.json();
  Reading reading;
  auto& answers = reading.answers;
  if (api == settings::kJsonApi) answers.push_back({.output = protocol::Text{clip(dump_json(json), kKeptColumns)}});
  if (api == settings::kEmbeddingsApi) {
    for (const auto* entry : in_order(exchange, json.at("data"), inputs))
      answers.push_back({.output = read_vector(exchange, *entry)});
  }
  if (api == settings::kRerankApi) {
    const auto& results = json.is_array() ? json : json.at(json.contains("data") ? "data" : "results");
    for (const auto* entry : in_order(exchange, results, inputs)) {
      const auto score = entry->at(entry->contains("score") ? "score" : "relevance_score").get<double>();
      answers.push_back({.output = protocol::Ranking{{"relevance"}, {score}}});
    }
  }
  add_counts(exchange, json, reading);
  return reading;
}

}  // namespace

Reading read_reply(const Exchange& exchange, std::string_view api, std::size_t inputs) try {
  return settings::generates(api) ? read_generated(exchange) : read_whole(exchange, api, inputs);
} catch (const Json::exception&) {
  throw exchange.wrong(fmt::format("JSON that is no reply of the {} API", api),
                       "Check --api. For a form of its own, use --api json.");
}

}  // namespace wisdom::server
