#pragma once

#include <span>
#include <string>
#include <vector>

#include "wisdom/protocol/messages.hpp"

namespace wisdom::inputs {

/// What a case feeds its model.
struct Workload {
  std::vector<protocol::Input> inputs;
  std::vector<std::string> candidates;
  std::vector<std::string> warnings;
  std::vector<std::string> references;  ///< One for each input, or none.
  std::optional<std::string> medium;    ///< `protocol::kImage` or `kAudio`, where the inputs are files.
  std::vector<std::string> notes;
  bool open = false;  ///< No flag has a say in the inputs, so they may be exchanged for those that the model takes.
  std::optional<std::string> body;  ///< The JSON of `--body`.

  [[nodiscard]] bool has_conversations() const { return !inputs.front().messages.empty(); }
};

/// Reads the files that the settings name. Throws `Fault::input`.
[[nodiscard]] Workload read_workload(const Settings& settings);

/// The workload for a model that has said what it takes: the same, or else built-in pairs, images or sounds.
/// Throws `Fault::unsuited` where the user's inputs are of another kind.
[[nodiscard]] std::shared_ptr<const Workload> fit_workload(std::shared_ptr<const Workload> workload,
                                                           const protocol::ModelInfo& model);

/// In the order of the inputs. A short last batch is filled from the start.
[[nodiscard]] std::vector<protocol::Batch> make_batches(std::span<const protocol::Input> inputs, std::size_t size);

/// English, from 2 words to about 90. Stored runs are comparable only while it stays as it is.
[[nodiscard]] std::span<const std::string_view> built_in_sentences();

}  // namespace wisdom::inputs
