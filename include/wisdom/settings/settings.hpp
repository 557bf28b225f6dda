#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"
#include "wisdom/core/json_fwd.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::settings {

inline constexpr std::string_view kZeroShotTask = "zero-shot-classification";

/// In `--serve`, `--url` and `--env`, it stands for a free port.
inline constexpr std::string_view kPort = "{port}";
inline constexpr std::string_view kChatApi = "chat", kCompletionsApi = "completions", kEmbeddingsApi = "embeddings",
                                  kRerankApi = "rerank", kJsonApi = "json";

[[nodiscard]] constexpr bool generates(std::string_view api) { return api == kChatApi || api == kCompletionsApi; }

/// What to measure, and how. `options()` describes each field.
struct Settings {
  std::optional<std::string> model, revision, base_model, tokenizer, onnx, task;
  std::optional<std::string> sentences, pairs, candidates, references;
  std::optional<std::string> column, pair_column, candidate_column, reference_column, encoding;
  std::vector<std::string> text, text_pair, files;
  bool chat = false;
  std::optional<int> slots, length, candidate_count;
  std::vector<std::string> input, shape;
  std::optional<int> max_new_tokens, min_new_tokens, beam;
  std::optional<std::string> source_lang, target_lang;
  std::optional<std::string> data, bpe_codes, sentencepiece_model, nonbreaking_prefixes;
  bool lowercase = false;
  bool moses_no_dash_splits = false;
  bool pretokenized = false;

  std::string backend = "libtorch";
  std::optional<std::string> worker, python, script, tokenizer_restore;
  std::vector<std::string> env;
  bool trust_remote_code = false;
  std::optional<int> requests;
  std::optional<int> threads;
  int batch = 1;
  std::string precision = "fp32";
  std::string device = "cpu";
  std::optional<std::string> optimize;
  std::string cache = "warm";
  std::optional<Duration> idle;
  bool revalidate = false;

  std::optional<std::string> serve, url, api, body, ready, llama_server, quantization;
  bool prompt_cache = false;

  int processes = 6;
  std::optional<int> repeats;
  std::optional<Duration> timeout;
  std::optional<std::string> memory_limit;
  std::optional<int> retries;
  std::vector<std::string> budget;
  bool profile = false;

  /// The names of the options that the user set, as opposed to defaults.
  std::set<std::string, std::less<>> given;
};

/// Whether each input is two texts.
[[nodiscard]] bool has_pairs(const Settings& settings);

/// Whether the model's files are evicted from the page cache before each process.
[[nodiscard]] bool starts_cold(const Settings& settings);

/// Whether it measures a server that is already running, and so neither load nor memory.
[[nodiscard]] bool is_attached(const Settings& settings);

/// `--pairs` or `--sentences`.
[[nodiscard]] const std::optional<std::string>& input_file(const Settings& settings);

/// Whether answers are scored: against a file, or a column of the inputs' file.
[[nodiscard]] bool has_references(const Settings& settings);

/// Throws `Fault::input` where settings contradict each other or name nothing to measure.
void check(const Settings& settings);

/// Throws for a setting that the task would ignore. An engine may know the task only once it has read the model's
/// files.
void check_task(const Settings& settings, Fault fault);

/// Throws for a setting that this API would ignore. For a GGUF file, the API is known only once the file is read.
void check_api(const Settings& settings, std::string_view api, Fault fault);

/// Whether anything is named that could be measured.
[[nodiscard]] bool has_subject(const Settings& settings);

/// The model as written, or else the script, the command of the worker or server, or the server's address.
[[nodiscard]] const std::string& subject(const Settings& settings);

/// By option, as an id spells them: most lists stand as a digest.
using SettingTexts = std::map<std::string, std::string>;

/// The settings that change what is measured, defaults included.
[[nodiscard]] SettingTexts workload_of(const Settings& settings);

/// The subject and the workload settings that the user gave, in alphabetical order: "demo batch=8 threads=2".
[[nodiscard]] std::string case_id(const Settings& settings);

void to_json(Json& json, const Settings& settings);
void from_json(const Json& json, Settings& settings);

}  // namespace wisdom::settings

namespace wisdom {
using settings::Settings;
}  // namespace wisdom
