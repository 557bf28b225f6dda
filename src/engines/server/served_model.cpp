#include "served_model.hpp"

#include <fmt/format.h>

#include "doubts.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/worker/channel.hpp"

namespace wisdom::server {
namespace {

/// Sending wakes the front end, so it is rare; yet an interrupt should lose little.
constexpr Duration kLongestUnsent = std::chrono::seconds(1);

std::unique_ptr<text::Tokenizer> own_tokenizer(const protocol::ModelPaths& paths) try {
  return paths.tokenizer_folder ? text::load_tokenizer(*paths.tokenizer_folder) : nullptr;
} catch (const Error& error) {
  if (error.fault() != Fault::unsupported) throw;
  throw Error(
      Fault::unsupported, "cannot count tokens with this --tokenizer", cause_of(error.what()),
      "Leave it out if the server has /tokenize. Else leave out --length, and give texts of the length that you "
      "want: the server's count is shown.");
}

}  // namespace

protocol::EngineInfo client_engine() { return {"server", {{"libcurl", curl_version_info(CURLVERSION_NOW)->version}}}; }

ServedModel::ServedModel(protocol::LoadRequest request)
    : request_(std::move(request)),
      tokenizer_(own_tokenizer(request_.paths)),
      server_(request_.server.value(), request_.settings) {
  server_.await_ready();
  // Within the stage, since a server that loads lazily may do so for these requests.
  api_.emplace(server_, *request_.server, request_.settings);
  prompts_.emplace(server_, *api_, request_.settings, std::move(tokenizer_));
  server_.report_ready();
  describe();
}

void ServedModel::describe() {
  const auto& settings = request_.settings;
  const auto& api = api_->name();
  if (settings::generates(api)) info_.task = "text-generation";
  if (api == settings::kChatApi) info_.chat_template = "applied";
  if (api == settings::kEmbeddingsApi) info_.task = "embedding";
  if (api == settings::kRerankApi) {
    info_.task = "classification";
    info_.takes = protocol::kPairs;
  }
  if (settings.prompt_cache) {
    info_.prompt_cache = protocol::kCacheOn;
  } else if (settings::generates(api)) {
    info_.prompt_cache = api_->turns_cache_off() ? protocol::kCacheOff : protocol::kCacheEvaded;
  }
  if (api_->model() && !settings.model)
    info_.notes.push_back(fmt::format("The model is {}.", clip(*api_->model(), 200)));
}

void ServedModel::find_version() {
  const auto add = [&](const char* name, const char* path, const char* key) {
    const auto facts = server_.look_up({server_.root() + path}).value_or(Json());
    if (facts.contains(key) && facts[key].is_string()) engine_.versions[name] = clip(facts[key].get<std::string>(), 80);
  };
  if (api_->make() == Make::llama_cpp) add("llama.cpp", "/props", "build_info");
  if (api_->make() == Make::vllm) add("vllm", "/version", "version");
  if (api_->make() == Make::ollama) add("ollama", "/api/version", "version");
}

HttpRequest ServedModel::request_for(protocol::Batch batch) {
  for (auto& input : batch) input = prompts_->final_form(std::move(input));
  return api_->request(batch);
}

Reading ServedModel::read(const Exchange& exchange, const protocol::Batch& batch) {
  auto reading = read_reply(exchange, api_->name(), batch.size());
  note_doubts(reading, batch.front(), *api_, *prompts_, request_.settings, info_);
  if (!may_be_cached_) note_cache_hits(reading, batch.front(), info_);
  return reading;
}

std::pair<Reading, Duration> ServedModel::first_answer(const protocol::Batch& batch) {
  auto request = request_for(batch);
  const auto start = Clock::now();
  for (;; request = request_for(batch)) {
    const auto exchanges = server_.ask_patiently(request);
    const auto& exchange = exchanges.front();
    if (api_->try_another_form(exchange)) continue;
    std::pair first(read(exchange, batch), Duration(exchange.ended() - start - server_.take_overslept()));
    has_answered_ = true;
    find_version();
    return first;
  }
}

void ServedModel::infer(const protocol::InferRequest& request) {
  may_be_cached_ = request.answers && is_attached(request_.settings);
  protocol::Samples unsent;
  auto last_sent = Clock::now();
  for (int pass = 0; pass < request.passes; ++pass) {
    for (const auto& batch : request.batches) {
      Reading reading;
      if (has_answered_) {
        const auto exchanges = server_.ask(request_for(batch));
        reading = read(exchanges.front(), batch);
        unsent.whole.emplace_back(exchanges.front().ended() - exchanges.front().sent());
      } else {
        std::tie(reading, unsent.whole.emplace_back()) = first_answer(batch);
      }
      unsent.replies.push_back(reading.reply);
      if (request.answers && pass == 0) {
        for (const auto& answer : reading.answers) worker::send("answer", answer);
      }
      if (Clock::now() - last_sent < kLongestUnsent) continue;
      worker::send("samples", std::exchange(unsent, {}));
      last_sent = Clock::now();
    }
  }
  may_be_cached_ = false;
  if (!unsent.whole.empty()) worker::send("samples", unsent);
}

}  // namespace wisdom::server
