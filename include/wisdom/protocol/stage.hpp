#pragma once

#include <array>
#include <map>
#include <string_view>

#include "wisdom/core/units.hpp"

namespace wisdom::protocol {

/// The disjoint steps to the first answer, in their order.
enum class Stage { resolve, startup, config, tokenizer, checkpoint, prepare, first_inference };

/// A stage that an engine doesn't have is absent, not zero.
using StageTimes = std::map<Stage, Duration>;

inline constexpr std::array kStages{Stage::resolve,    Stage::startup, Stage::config,         Stage::tokenizer,
                                    Stage::checkpoint, Stage::prepare, Stage::first_inference};

inline constexpr auto kStageNames = std::to_array<std::string_view>(
    {"resolve", "startup", "config", "tokenizer", "checkpoint", "prepare", "first_inference"});

/// The parts of one inference, in their order.
inline constexpr auto kPartNames = std::to_array<std::string_view>({"tokenize", "forward", "decode"});

/// The times that a record keeps of a model that generates.
inline constexpr auto kGenerationNames =
    std::to_array<std::string_view>({"first_token", "later_token", "encoder", "decoder", "longest_gap"});
/// Beside those, of a server: `Reply::overhead`, and the first token of an input that it had not met.
inline constexpr const char *kOverhead = "overhead", *kFirstTokenWhenNew = "first_token_when_new";

[[nodiscard]] constexpr std::string_view name_of(Stage stage) { return kStageNames[static_cast<std::size_t>(stage)]; }

/// A stage in the plain words that reports use for a server.
struct ServerStage {
  std::string_view stage, until, before, meaning;
};

/// Null for one that servers lack.
[[nodiscard]] const ServerStage* server_stage(std::string_view stage);

/// Throws `std::invalid_argument` for another name.
[[nodiscard]] Stage stage_named(std::string_view name);

}  // namespace wisdom::protocol
