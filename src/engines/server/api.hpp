#pragma once

#include <random>
#include <set>

#include "server.hpp"

namespace wisdom::server {

/// Servers whose own keys and endpoints we know.
enum class Make { other, llama_cpp, vllm, ollama };

/// Writes the requests of one API, in the form that this server takes.
class Api {
 public:
  /// Asks the server what it is, and which model it has.
  Api(Server& server, const protocol::ServerPlan& plan, const Settings& settings);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Make make() const { return make_; }
  [[nodiscard]] const std::optional<std::string>& model() const { return model_; }
  /// Whether each request tells the server not to use its prompt cache.
  [[nodiscard]] bool turns_cache_off() const;
  /// That each answer is asked for at most.
  [[nodiscard]] std::optional<int> most_tokens() const { return most_tokens_; }

  /// Of inputs whose texts are final.
  [[nodiscard]] HttpRequest request(const protocol::Batch& batch);

  /// After a refusal of the first request. False once there is no other form to try.
  [[nodiscard]] bool try_another_form(const Exchange& refused);

  /// What a chat's request holds for an input.
  [[nodiscard]] static Json messages_of(const protocol::Input& input);

 private:
  void identify(Server& server);
  void add_generation(Json& body) const;
  [[nodiscard]] Json rerank_body(const protocol::Batch& batch) const;

  const Settings& settings_;
  std::string name_, path_;
  Json own_body_ = Json::object();  ///< Of `--body`.
  Make make_ = Make::other;
  std::optional<std::string> model_;
  std::optional<int> most_tokens_;
  std::set<std::string> optional_keys_{"stream_options", "ignore_eos"};  ///< Which a strict server refuses.
  bool path_given_ = false;
  std::string documents_key_ = "documents";
  std::mt19937_64 salts_{std::random_device()()};
};

}  // namespace wisdom::server
