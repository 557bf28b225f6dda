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
};

/// Reads the files that the settings name. Throws `Fault::input`.
[[nodiscard]] Workload read_workload(const Settings& settings);

/// In the order of the inputs. A short last batch is filled from the start.
[[nodiscard]] std::vector<protocol::Batch> make_batches(std::span<const protocol::Input> inputs, std::size_t size);

/// English, from 2 words to about 90. Stored runs are comparable only while it stays as it is.
[[nodiscard]] std::span<const std::string_view> built_in_sentences();

}  // namespace wisdom::inputs
