#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "stand_in.hpp"
#include "support/scratch.hpp"
#include "wisdom/hub/locate.hpp"

namespace wisdom::test {

using Names = std::vector<std::string>;

inline const std::string kCommit(40, 'a');
inline const std::string kNextCommit(40, 'b');
// From `git hash-object` of "{}", and Python's hashlib of `weights()`.
inline const std::string kConfigEtag = "9e26dfeeb6e641a33dae4961196235bdb965b21b";
inline const std::string kWeightsEtag = "4c207598af7a20db0e3334dd044399a40e467cb81b37f7ba05a4f76dcbd8fd59";

inline std::string weights() {
  std::string content;
  for (int count = 0; count < 1000; ++count) content += "0123456789";
  return content;
}

inline std::map<std::string, std::string> plain_model() {
  return {{"config.json", "{}"},
          {"tokenizer.json", "[1]"},
          {"vocab.txt", "[PAD]"},
          {"tokenizer_config.json", "[2]"},
          {"model.safetensors", weights()},
          {"pytorch_model.bin", "older"}};
}

inline Names names_of(const hub::Located& located) {
  Names names;
  for (const auto& file : located.files) names.push_back(file.name);
  return names;
}

inline std::string content_of(const fs::path& path) { return read_file(path, Fault::input); }

/// A stand-in that serves a plain model, an empty cache, and an environment that leads to nothing else.
struct HubFixture {
  HubFixture() {
    for (const char* name : {"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_TOKEN", "HUGGING_FACE_HUB_TOKEN",
                             "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE",
                             "HF_HUB_DISABLE_SYMLINKS", "HF_HUB_DOWNLOAD_TIMEOUT"}) {
      variables.emplace_front(name, std::nullopt);
    }
    variables.emplace_front("HF_HOME", scratch / "home");
    variables.emplace_front("XDG_CACHE_HOME", scratch / "own");
    variables.emplace_front("HF_ENDPOINT", server.url() + "/");
    variables.emplace_front("HF_HUB_ETAG_TIMEOUT", "1e30");
    variables.emplace_front("no_proxy", "*");
    server.publish(kCommit, plain_model());
  }

  [[nodiscard]] hub::Located locate(hub::Network network = hub::Network::fetch_missing) const {
    return hub::locate(request, network, progress, retry_policy);
  }

  [[nodiscard]] std::string failure(Fault fault, hub::Network network = hub::Network::fetch_missing) const {
    return error_of(fault, [&] { std::ignore = locate(network); });
  }

  /// One field of each request of this method for this file, since requests were last taken.
  Names taken(const std::string& method, const std::string& name, std::string Seen::* field) {
    Names values;
    for (const auto& seen : server.take_requests()) {
      if (seen.method == method && seen.name == name) values.push_back(seen.*field);
    }
    return values;
  }

  Scratch scratch;
  StandIn server;
  std::list<Variable> variables;
  hub::Request request{.model = "acme/tiny"};
  hub::Progress progress;
  hub::RetryPolicy retry_policy{.wait_unit = std::chrono::milliseconds(1)};
  fs::path repo = scratch / "home/hub/models--acme--tiny";
  fs::path snapshot = repo / "snapshots" / kCommit;
  fs::path blob = repo / "blobs" / kWeightsEtag;
  fs::path partial = repo / "blobs" / (kWeightsEtag + ".incomplete");
};

}  // namespace wisdom::test
