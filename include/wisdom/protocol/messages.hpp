#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wisdom/protocol/server.hpp"
#include "wisdom/protocol/tensor.hpp"
#include "wisdom/settings/settings.hpp"

/// The bodies of the messages that docs/worker-protocol.md describes.
namespace wisdom::protocol {

inline constexpr int kVersion = 1;
inline constexpr int kDescriptor = 3;
/// "1" in the untimed process of `--cache all-cold`, which then sends the paths that it read in `opened` messages.
inline constexpr const char* kListOpenedVariable = "WISDOM_BENCH_LIST_OPENED";

struct EngineInfo {
  std::string name;
  std::map<std::string, std::string> versions;  ///< By library.
};

/// Absolute paths. A worker that brings its own model gets none.
struct ModelPaths {
  std::optional<std::string> folder;            ///< The model's, or the base model's. It holds any `modules.json`.
  std::optional<std::string> config_folder;     ///< It holds `config.json`.
  std::optional<std::string> tokenizer_folder;  ///< It holds the tokenizer's files.
  std::optional<std::string> weights;           ///< The weights file, or the index of its shards.
  std::optional<std::string> adapter_folder;    ///< It holds a PEFT adapter, which goes on top of the weights.
  std::optional<std::string> tokenizer_file;    ///< Where the user named the file itself.
  std::optional<std::string> graph_format;      ///< Of `weights`, where it is a graph.
  std::optional<std::string> data_folder;       ///< Only a fairseq model has it. It holds the dictionaries.
  std::optional<std::string> bpe_codes, sentencepiece_model, nonbreaking_prefixes;  ///< A fairseq model's.
};

struct LoadRequest {
  Settings settings;
  ModelPaths paths;
  std::vector<std::string> candidates;
  std::optional<int> replicas;  ///< Under `capacity`, how many workers share the CPUs.
  bool conversations = false;   ///< Whether the inputs have `messages`.
  std::optional<ServerPlan> server;
};

/// What a model's inputs are. One that is made for pairs takes single texts too.
inline constexpr std::string_view kPairs = "pairs", kImage = "image", kAudio = "audio";

/// What a worker loaded, as opposed to what was asked of it.
struct ModelInfo {
  std::optional<std::string> task, architecture, precision;
  std::optional<std::int64_t> parameters;     ///< Those that the task uses.
  std::optional<std::int64_t> candidates;     ///< How many it ranks, generated ones included.
  std::optional<std::string> device, driver;  ///< A GPU's name, and the version of its driver.
  std::vector<std::string> notes, warnings;
  std::optional<int> warm_up_passes;            ///< The fewest after which its runtime has stopped optimising.
  std::optional<std::string> takes;             ///< "text", `kPairs`, `kImage` or `kAudio`.
  std::optional<std::string> chat_template;     ///< "applied" or "unused", if the model generates and has one.
  std::optional<std::string> stored_precision;  ///< The one in which `from_pretrained` would compute.
  std::optional<std::string> prompt_cache;      ///< Of a server: `kCacheOff`, `kCacheEvaded` or `kCacheOn`.
  std::optional<std::string> kernels;           ///< Whose code computes, where the engine has a choice.
  /// What it obeyed in the model's files that a record without `reading` did not.
  std::vector<std::string> corrections;
};

/// A worker that asks for more warm-up passes gets so many.
inline constexpr int kMostAskedWarmUpPasses = 1000;

/// The task of a model that has no tokenizer.
inline constexpr std::string_view kTensorTask = "tensors";

struct Message {
  std::string role, content;
};

struct Input {
  std::string text;
  std::optional<int> tokens;               ///< The text is repeated or cut to exactly this many, special ones included.
  std::shared_ptr<const Tensors> tensors;  ///< For a model that takes them. The text then only describes the input.
  std::optional<std::string> pair;         ///< The second text.
  std::optional<std::string> reference;    ///< For a reverse dictionary, the candidate whose rank is wanted.
  std::optional<std::string> path;         ///< Absolute, of an image or of audio. The text is then the file's name.
  std::vector<Message> messages;           ///< A conversation. The text is then what its user says first.
  std::optional<std::string> digest;       ///< Of the file or the conversation.
  std::optional<std::string> prefix;       ///< To go before the prompt in this call, so that no cache has it.
};

using Batch = std::vector<Input>;

struct InferRequest {
  std::vector<Batch> batches;
  int passes = 1;
  bool answers = false;  ///< Whether to send the answer to each input of the first pass.
};

/// Asks a server's client for many requests in flight.
struct TrafficRequest {
  std::vector<Input> inputs;
  std::vector<std::size_t> order;     ///< For each request, the input that it carries.
  std::vector<std::string> prefixes;  ///< For each request, or for none.
  std::vector<Duration> due;          ///< For each request, ascending.
  std::size_t most_in_flight = 1;
  Duration closing = kLongestDuration;  ///< No request begins later.
  Duration patience{};                  ///< One that takes longer is given up.
};

/// One value for each call of the model, in the order of the calls.
struct Samples {
  std::vector<Duration> whole;
  std::map<std::string, std::vector<Duration>> parts;
  std::optional<Duration> elapsed;  ///< Where the calls overlap, the time that they took together.
  /// Of a model that generates: `first_token` and `last_token` from the start of the call, and any `encoder` and
  /// `decoder` as lengths of time.
  std::map<std::string, std::vector<Duration>> generation;
  std::vector<int> steps;            ///< Of its decoder, the first included.
  std::optional<Duration> cpu_time;  ///< Of the whole worker, for all the calls together.
  std::vector<Reply> replies;        ///< Of a server, in place of `generation` and `steps`.

  /// Throws `std::invalid_argument` if those have other parts, or only one of the two has `elapsed`.
  void append(const Samples& later);
};

void to_json(Json& json, const EngineInfo& engine);
void from_json(const Json& json, EngineInfo& engine);
void to_json(Json& json, const LoadRequest& request);
void from_json(const Json& json, LoadRequest& request);
void to_json(Json& json, const ModelInfo& model);
void from_json(const Json& json, ModelInfo& model);
void to_json(Json& json, const Input& input);
void from_json(const Json& json, Input& input);
void to_json(Json& json, const InferRequest& request);
void from_json(const Json& json, InferRequest& request);
void to_json(Json& json, const TrafficRequest& request);
void from_json(const Json& json, TrafficRequest& request);
void to_json(Json& json, const Samples& samples);
void from_json(const Json& json, Samples& samples);

}  // namespace wisdom::protocol
