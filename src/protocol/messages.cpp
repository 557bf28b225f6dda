#include "wisdom/protocol/messages.hpp"

#include <algorithm>
#include <functional>
#include <ranges>
#include <stdexcept>

#include "wisdom/core/integer_json.hpp"

namespace wisdom::protocol {
namespace {

/// Calls `visit` with each key and member of a `ModelPaths`, to write or to read it.
void each_path(auto& paths, const auto& visit) {
  visit("folder", paths.folder);
  visit("config_folder", paths.config_folder);
  visit("tokenizer_folder", paths.tokenizer_folder);
  visit("weights", paths.weights);
  visit("adapter_folder", paths.adapter_folder);
  visit("tokenizer_file", paths.tokenizer_file);
  visit("graph_format", paths.graph_format);
  visit("data_folder", paths.data_folder);
  visit("bpe_codes", paths.bpe_codes);
  visit("sentencepiece_model", paths.sentencepiece_model);
  visit("nonbreaking_prefixes", paths.nonbreaking_prefixes);
}

/// Likewise, of a `ModelInfo`.
void each_fact(auto& model, const auto& visit) {
  visit("task", model.task);
  visit("architecture", model.architecture);
  visit("precision", model.precision);
  visit("parameters", model.parameters);
  visit("candidates", model.candidates);
  visit("warm_up_passes", model.warm_up_passes);
  visit("device", model.device);
  visit("driver", model.driver);
  visit("takes", model.takes);
  visit("chat_template", model.chat_template);
  visit("stored_precision", model.stored_precision);
  visit("prompt_cache", model.prompt_cache);
  visit("kernels", model.kernels);
  visit("corrections", model.corrections);
  visit("notes", model.notes);
  visit("warnings", model.warnings);
}

void check_generation(const Samples& samples) {
  const auto require = [](bool holds, const char* fault) {
    if (!holds) throw std::invalid_argument(fault);
  };
  const auto& times = samples.generation;
  const auto calls = samples.whole.size();
  require(times.contains("first_token") && times.contains("last_token"),
          "generation_ns lacks first_token or last_token");
  require(samples.steps.size() == calls, "steps and samples differ in number");
  for (const auto& [name, values] : times) {
    require(values.size() == calls, "generation_ns and samples differ in number");
    require(std::ranges::equal(values, samples.whole, std::less_equal()), "a time in generation_ns is over its sample");
    require(std::ranges::count(values, Duration::zero()) == 0, "a time in generation_ns is 0 ns");
  }
  for (std::size_t call = 0; call < calls; ++call) {
    const auto later = times.at("last_token")[call] - times.at("first_token")[call];
    require(samples.steps[call] > 0, "a call has no steps");
    require(later.count() >= samples.steps[call] - 1, "last_token leaves no time for the steps after first_token");
  }
}

}  // namespace

void Samples::append(const Samples& later) {
  if (later.whole.empty()) return;
  if (!whole.empty() && !std::ranges::equal(std::views::keys(parts), std::views::keys(later.parts))) {
    throw std::invalid_argument("the parts differ from those of earlier samples");
  }
  if (!whole.empty() && !std::ranges::equal(std::views::keys(generation), std::views::keys(later.generation))) {
    throw std::invalid_argument("generation_ns has other keys than in earlier samples");
  }
  if (!whole.empty() && elapsed.has_value() != later.elapsed.has_value()) {
    throw std::invalid_argument("only some of the samples have elapsed_ns");
  }
  if (elapsed && later.elapsed && *elapsed + *later.elapsed > kLongestDuration) {
    throw std::invalid_argument("elapsed_ns adds up to more time than can have passed");
  }
  if (later.elapsed) elapsed = elapsed.value_or(Duration()) + *later.elapsed;
  const auto earlier = whole.empty() ? Duration() : cpu_time;
  cpu_time = earlier && later.cpu_time ? std::optional(*earlier + *later.cpu_time) : std::nullopt;
  if (cpu_time > kLongestDuration) throw std::invalid_argument("cpu_time_ns adds up to more than can have been used");
  whole.insert(whole.end(), later.whole.begin(), later.whole.end());
  for (const auto& [name, times] : later.parts) parts[name].insert(parts[name].end(), times.begin(), times.end());
  for (const auto& [name, times] : later.generation) std::ranges::copy(times, std::back_inserter(generation[name]));
  steps.insert(steps.end(), later.steps.begin(), later.steps.end());
  replies.insert(replies.end(), later.replies.begin(), later.replies.end());
}

void to_json(Json& json, const EngineInfo& engine) { json = {{"name", engine.name}, {"versions", engine.versions}}; }

void from_json(const Json& json, EngineInfo& engine) {
  get_if_present(json, "name", engine.name);
  get_if_present(json, "versions", engine.versions);
}

void to_json(Json& json, const LoadRequest& request) {
  json = {{"settings", request.settings}, {"paths", Json::object()}, {"candidates", request.candidates}};
  put_if_present(json, "replicas", request.replicas);
  put_if_present(json, "server", request.server);
  if (request.conversations) json["conversations"] = true;
  auto& paths = json["paths"];
  each_path(request.paths, [&](std::string_view key, const auto& value) { put_if_present(paths, key, value); });
}

void from_json(const Json& json, LoadRequest& request) {
  json.at("settings").get_to(request.settings);
  get_if_present(json, "candidates", request.candidates);
  get_checked(json, "replicas", request.replicas);
  get_if_present(json, "conversations", request.conversations);
  get_if_present(json, "server", request.server);
  const auto& paths = json.at("paths");
  each_path(request.paths, [&](std::string_view key, auto& value) { get_if_present(paths, key, value); });
}

void to_json(Json& json, const ModelInfo& model) {
  json = Json::object();
  each_fact(model, [&](std::string_view key, const auto& value) { put_if_present(json, key, value); });
}

void from_json(const Json& json, ModelInfo& model) {
  each_fact(model, [&](std::string_view key, auto& value) { get_checked(json, key, value); });
}

void to_json(Json& json, const Input& input) {
  json = {{"text", input.text}};
  put_if_present(json, "pair", input.pair);
  put_if_present(json, "reference", input.reference);
  put_if_present(json, "tokens", input.tokens);
  put_if_present(json, "path", input.path);
  put_if_present(json, "digest", input.digest);
  put_if_present(json, "prefix", input.prefix);
  for (const auto& [role, content] : input.messages) json["messages"].push_back({{"role", role}, {"content", content}});
  if (input.tensors) json["tensors"] = *input.tensors;
}

void from_json(const Json& json, Input& input) {
  json.at("text").get_to(input.text);
  get_if_present(json, "pair", input.pair);
  get_if_present(json, "reference", input.reference);
  get_checked(json, "tokens", input.tokens);
  get_if_present(json, "prefix", input.prefix);
  for (const auto& message : json.value("messages", Json::array()))
    input.messages.push_back({message.at("role").get<std::string>(), message.at("content").get<std::string>()});
  if (json.contains("tensors")) input.tensors = std::make_shared<const Tensors>(json.at("tensors").get<Tensors>());
}

void to_json(Json& json, const InferRequest& request) {
  json = {{"batches", request.batches}, {"passes", request.passes}, {"answers", request.answers}};
}

void from_json(const Json& json, InferRequest& request) {
  json.at("batches").get_to(request.batches);
  check_integer<int>(json.at("passes"));
  json.at("passes").get_to(request.passes);
  get_if_present(json, "answers", request.answers);
}

void to_json(Json& json, const TrafficRequest& request) {
  json = {{"inputs", request.inputs},       {"order", request.order},        {"prefixes", request.prefixes},
          {"due_ns", request.due},          {"closing_ns", request.closing}, {"most_in_flight", request.most_in_flight},
          {"patience_ns", request.patience}};
}

void from_json(const Json& json, TrafficRequest& request) {
  json.at("inputs").get_to(request.inputs);
  json.at("order").get_to(request.order);
  json.at("prefixes").get_to(request.prefixes);
  json.at("due_ns").get_to(request.due);
  json.at("most_in_flight").get_to(request.most_in_flight);
  json.at("closing_ns").get_to(request.closing);
  json.at("patience_ns").get_to(request.patience);
}

void to_json(Json& json, const Samples& samples) {
  json = {{"samples_ns", samples.whole}, {"parts_ns", samples.parts}};
  put_if_present(json, "elapsed_ns", samples.elapsed);
  put_if_present(json, "cpu_time_ns", samples.cpu_time);
  put_if_present(json, "generation_ns", samples.generation);
  put_if_present(json, "steps", samples.steps);
  put_if_present(json, "server_replies", samples.replies);
}

void from_json(const Json& json, Samples& samples) {
  json.at("samples_ns").get_to(samples.whole);
  get_if_present(json, "parts_ns", samples.parts);
  get_if_present(json, "cpu_time_ns", samples.cpu_time);
  get_if_present(json, "elapsed_ns", samples.elapsed);
  if (samples.elapsed && !samples.whole.empty() && *samples.elapsed < std::ranges::max(samples.whole)) {
    throw std::invalid_argument("a sample is longer than elapsed_ns");
  }
  if (std::ranges::count(samples.whole, Duration::zero()) > 0) throw std::invalid_argument("a sample is 0 ns");
  for (const auto& [name, times] : samples.parts) {
    if (times.size() != samples.whole.size()) throw std::invalid_argument("parts and samples differ in number");
  }
  get_if_present(json, "generation_ns", samples.generation);
  get_checked(json, "steps", samples.steps);
  if (!samples.generation.empty() || !samples.steps.empty()) check_generation(samples);
  get_if_present(json, "server_replies", samples.replies);
  if (!samples.replies.empty() && samples.replies.size() != samples.whole.size())
    throw std::invalid_argument("server_replies and samples differ in number");
}

}  // namespace wisdom::protocol
