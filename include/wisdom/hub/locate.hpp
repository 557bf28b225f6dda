#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wisdom/core/files.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::hub {

/// Which kind of weights to look for. OpenVINO reads ONNX files too.
enum class Format { torch, onnx, openvino, gguf };

using Names = std::vector<std::string>;

/// Which of a model's files to find.
struct Parts {
  bool config = true;  ///< With sentence-transformers' modules, where the model has them.
  bool tokenizer = true;
  bool weights = true;
  Format format = Format::torch;
  std::string_view precision = "fp32";      ///< Chooses among a model's graphs.
  std::optional<std::string> quantization;  ///< Chooses among its GGUF files.
  bool for_python = false;                  ///< Adds the files that transformers reads and the native engine doesn't.
  bool code = false;                        ///< Adds the model's own Python files.
  Names code_files;                         ///< Adds these Python files, and those that they import.
  bool required = true;                     ///< Otherwise config and weights are taken where the model has them.
};

struct Request {
  /// A folder, a file or a hub name. A file stands for the weights, and its folder gives the other parts;
  /// when weights aren't asked for, it stands for its folder.
  std::string model;
  std::optional<std::string> revision;
  Parts parts;
};

enum class Network {
  none,           ///< The cache alone.
  fetch_missing,  ///< Asks the hub only for what the cache knows nothing about.
  revalidate,     ///< One request per file, as `hf_hub_download` makes, and a download of what changed.
};

struct File {
  std::string name;  ///< Relative to the model's folder.
  fs::path path;
  std::optional<std::string> etag;  ///< For a file in the hub's cache.
};

struct Located {
  fs::path folder;                    ///< Absolute. For a hub model, its snapshot.
  fs::path encoder_folder;            ///< Holds config, tokenizer and weights: `folder`, unless modules.json moves it.
  std::optional<fs::path> weights;    ///< The weights file, or the index of its shards.
  std::optional<std::string> commit;  ///< For a hub model.
  bool has_adapter = false;           ///< A PEFT adapter in `encoder_folder`. It may come without config and weights.
  std::optional<std::string> adapter_base;  ///< The model that it says it is for.
  std::map<std::string, Names> other_code;  ///< By repository, the Python files that `auto_map` names there.
  std::vector<File> files;                  ///< All that a worker reads of these parts, shards included.
  Names heads;  ///< Files by which another library adds a head to a sentence-transformers model.
  bool downloaded = false;
  std::vector<std::string> warnings;
};

/// Told what we wait for, once for each wait.
using Waiting = std::function<void(const std::string& why)>;

/// Either may be empty.
struct Progress {
  /// `total_bytes` is 0 where it isn't known.
  std::function<void(const std::string& file, std::uint64_t done_bytes, std::uint64_t total_bytes)> download;
  Waiting waiting;
};

/// How often a request to the hub is tried again, and how long it may take.
struct RetryPolicy {
  int retries = 5;
  Duration wait_unit = std::chrono::seconds(1);  ///< Waits are 1, 2, 4, 8, 8 of these, or what the hub asks for plus 1.
  Duration brief_connect = std::chrono::seconds(2);       ///< The time to connect, when the cache would do.
  Duration brief_answer = std::chrono::seconds(10);       ///< The time to answer, when the cache would do.
  Clock::time_point deadline = Clock::time_point::max();  ///< By `awake_now`. No request or wait outlasts it.
};

/// Throws `Fault::model_missing` when there is no such model or no way to get it, `Fault::model_files` when it lacks
/// a part or a file that names others is damaged, and `Interrupted`.
[[nodiscard]] Located locate(const Request& request, Network network, const Progress& progress = {},
                             const RetryPolicy& retry_policy = {});

/// The file's etag, else the SHA-256 of its content, which is remembered by inode, size and time of change.
[[nodiscard]] std::string identify(const File& file);

}  // namespace wisdom::hub
