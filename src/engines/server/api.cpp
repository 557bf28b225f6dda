#include "api.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::server {
namespace {

/// As for the other back ends.
constexpr int kDefaultNewTokens = 32;
/// A stream may be this much longer than was asked for, with a warning, before it counts as having no end.
constexpr int kLeastEndlessChunks = 1024, kEndlessFactor = 4;
constexpr std::size_t kBytesForInput = 256'000, kBytesForChunk = 2'000;

/// In one pass, so that an input's own "{pair}" stays as it is.
void fill_in(Json& value, const protocol::Input& input) {
  if (value.is_structured()) {
    for (auto& member : value) fill_in(member, input);
  }
  if (!value.is_string()) return;
  constexpr std::string_view kText = "{text}";
  std::string filled;
  std::string_view rest = value.get_ref<const std::string&>();
  for (auto at = rest.find(kText);; at = rest.find(kText)) {
    filled += replace_all(rest.substr(0, at), "{pair}", input.pair.value_or(""));
    if (at == std::string_view::npos) break;
    filled += input.text;
    rest.remove_prefix(at + kText.size());
  }
  value = std::move(filled);
}

}  // namespace

Api::Api(Server& server, const protocol::ServerPlan& plan, const Settings& settings)
    : settings_(settings), name_(plan.api), path_(server.address().path()) {
  if (plan.body) own_body_ = *as_json(*plan.body);
  if (name_ == settings::kJsonApi) return;
  const auto tail = name_ == settings::kChatApi ? "/chat/completions" : "/" + name_;
  path_given_ = path_.ends_with(tail) && (name_ == settings::kChatApi || !path_.ends_with("/chat" + tail));
  if (!path_given_) path_ = fmt::format("{}/v1{}", server.root(), tail);
  identify(server);
  if (!settings::generates(name_)) return;
  most_tokens_ = settings.max_new_tokens.value_or(settings.min_new_tokens.value_or(kDefaultNewTokens));
  for (const char* key : {"max_tokens", "max_completion_tokens"}) {
    if (own_body_.value(key, Json()).is_number_unsigned()) most_tokens_ = std::min(own_body_[key], Json(1'000'000));
  }
}

void Api::identify(Server& server) {
  std::vector<std::string> names;
  const auto listing = server.look_up({server.root() + "/v1/models"}).value_or(Json());
  for (const auto& entry : listing.is_object() ? listing.value("data", Json()) : Json()) {
    if (!entry.is_object() || !entry.value("id", Json()).is_string()) continue;
    names.push_back(entry["id"]);
    const auto owner = entry.value("owned_by", Json());
    if (owner == "llamacpp") make_ = Make::llama_cpp;
    if (owner == "vllm") make_ = Make::vllm;
    if (owner == "library") make_ = Make::ollama;
  }
  if (settings_.model && (settings_.serve || settings_.url)) {
    model_ = settings_.model;
  } else if (names.size() == 1) {
    model_ = names.front();
  } else if (!names.empty() && !own_body_.contains("model")) {
    throw Trouble(fmt::format("the server has {} models", names.size()),
                  clip(fmt::format("{}", fmt::join(names, ", ")), 400), "Name one with --model.");
  }
}

bool Api::turns_cache_off() const {
  return !settings_.prompt_cache && (make_ == Make::llama_cpp || make_ == Make::vllm);
}

Json Api::messages_of(const protocol::Input& input) {
  if (input.messages.empty()) return Json::array({{{"role", "user"}, {"content", input.text}}});
  auto messages = Json::array();
  for (const auto& [role, content] : input.messages) messages.push_back({{"role", role}, {"content", content}});
  return messages;
}

void Api::add_generation(Json& body) const {
  // Not `max_completion_tokens`, which some ignore.
  body.update({{"stream", true}, {"temperature", 0}, {"max_tokens", *most_tokens_}});
  if (optional_keys_.contains("stream_options")) body["stream_options"] = {{"include_usage", true}};
  if (optional_keys_.contains("ignore_eos") && settings_.min_new_tokens) body["ignore_eos"] = true;
}

Json Api::rerank_body(const protocol::Batch& batch) const {
  Json body{{"query", batch.front().text}};
  for (const auto& input : batch) {
    body[documents_key_].push_back(*input.pair);
    if (input.text == batch.front().text) continue;
    throw Error(Fault::unsupported, "cannot rerank a batch that has several queries", "a request has only one",
                "Leave out --batch, or order the pairs so that each batch has one query.");
  }
  return body;
}

HttpRequest Api::request(const protocol::Batch& batch) {
  const auto& first = batch.front();
  Json body;
  if (name_ == settings::kJsonApi) {
    fill_in(body = own_body_, first);
    return {path_, dump_json(body)};
  }
  if (name_ == settings::kChatApi) body["messages"] = messages_of(first);
  if (name_ == settings::kCompletionsApi) body["prompt"] = first.text;
  if (name_ == settings::kRerankApi) body = rerank_body(batch);
  if (name_ == settings::kEmbeddingsApi) {
    for (const auto& input : batch) body["input"].push_back(input.text);
  }
  if (most_tokens_) add_generation(body);
  if (model_) body["model"] = *model_;
  if (make_ == Make::llama_cpp) body["cache_prompt"] = settings_.prompt_cache;
  if (make_ == Make::vllm && turns_cache_off()) body["cache_salt"] = fmt::format("{:016x}", salts_());
  auto added = own_body_;
  fill_in(added, first);
  body.merge_patch(added);
  HttpRequest request{path_, dump_json(body)};
  if (most_tokens_) request.most_chunks = std::max(kLeastEndlessChunks, kEndlessFactor * *most_tokens_);
  request.most_bytes += (batch.size() - 1) * kBytesForInput;
  if (request.most_chunks > kLeastEndlessChunks)
    request.most_bytes += static_cast<std::size_t>(request.most_chunks) * kBytesForChunk;
  return request;
}

bool Api::try_another_form(const Exchange& refused) {
  const bool malformed = refused.status() == 400 || refused.status() == 422;
  const auto names = [&](const std::string& key) { return refused.body().find(key) != std::string::npos; };
  // text-embeddings-inference has no "/v1" here, and its own word for the documents.
  if (name_ == settings::kRerankApi) {
    if (malformed && names("texts")) return std::exchange(documents_key_, "texts") != "texts";
    if (refused.status() != 404 || std::exchange(path_given_, true)) return false;
    path_.erase(path_.rfind("/v1"), 3);
    return true;
  }
  if (!malformed || !most_tokens_) return false;
  return std::erase_if(optional_keys_, names) > 0 || !std::exchange(optional_keys_, {}).empty();
}

}  // namespace wisdom::server
