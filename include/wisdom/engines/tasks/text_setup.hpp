#pragma once

#include <memory>
#include <optional>
#include <string>

#include "wisdom/engines/tasks/sentence_modules.hpp"
#include "wisdom/protocol/messages.hpp"
#include "wisdom/text/tokenizer.hpp"

namespace wisdom::engines {

/// What any engine reads of a text model before its weights.
struct TextSetup {
  /// Part of the `config` stage: the task and its modules.
  TextSetup(protocol::LoadRequest load_request, ConfigFile config_file);

  /// The `tokenizer` stage.
  void read_tokenizer();

  /// Throws unless the embedding table has a row for each of the tokenizer's ids.
  void check_vocabulary(const Dimension& vocabulary) const;

  [[nodiscard]] bool has_chat_template() const;

  /// Adds what it read in the model's files.
  void describe(protocol::ModelInfo& info) const;

  /// The most ids that one input may have.
  [[nodiscard]] std::size_t max_length() const;
  /// Throws where the tokenizer lacks a special token that the task needs.
  [[nodiscard]] std::int32_t need(std::optional<std::int32_t> id, std::string_view name) const;

  protocol::LoadRequest request;
  ConfigFile config;
  std::string task;
  SentenceModules modules;
  std::size_t positions = 0;
  std::unique_ptr<text::Tokenizer> tokenizer;
};

/// RoBERTa and its kin count positions on from their padding id. Empty for the other families.
[[nodiscard]] std::optional<std::int64_t> padding_before_positions(const ConfigFile& config);

[[nodiscard]] std::unique_ptr<text::Tokenizer> load_tokenizer(const protocol::ModelPaths& paths);

/// Throws `Fault::unsupported` for any device but the CPU.
void require_cpu(const Settings& settings);

}  // namespace wisdom::engines
