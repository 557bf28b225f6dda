#include "wisdom/engines/common/text_setup.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "wisdom/engines/common/task_choice.hpp"

namespace wisdom::engines {
namespace {

constexpr std::int64_t kUsualPositions = 512;

}  // namespace

TextSetup::TextSetup(protocol::LoadRequest load_request, ConfigFile config_file)
    : request(std::move(load_request)),
      config(std::move(config_file)),
      task(choose_task(request, config)),
      modules(task == "embedding" ? read_sentence_modules(*request.paths.folder) : SentenceModules()),
      positions(static_cast<std::size_t>(config.size("max_position_embeddings").value_or(kUsualPositions))) {}

void TextSetup::read_tokenizer() {
  tokenizer = load_tokenizer(request.paths);
  if (modules.lower_case) tokenizer->lower_case_first();
}

std::size_t TextSetup::max_length() const {
  const auto wanted = modules.max_length ? static_cast<std::size_t>(*modules.max_length) : tokenizer->max_length();
  return std::min(positions, wanted.value_or(positions));
}

std::int32_t TextSetup::need(std::optional<std::int32_t> id, std::string_view name) const {
  if (id) return *id;
  throw Error(Fault::model_files, fmt::format("cannot use the tokenizer {}", tokenizer->source().string()),
              fmt::format("it has no {} token, which {} needs", name, task),
              "Use the tokenizer that the model was trained with: see --tokenizer.");
}

std::unique_ptr<text::Tokenizer> load_tokenizer(const protocol::ModelPaths& paths) {
  // Any other file that is named, such as vocab.txt or config.json, stands for its folder.
  const auto name = fs::path(paths.tokenizer_file.value_or("")).filename().string();
  const bool whole = name.ends_with(".json") && !name.ends_with("config.json") && name != "vocab.json";
  return whole ? text::load_tokenizer(*paths.tokenizer_folder, name) : text::load_tokenizer(*paths.tokenizer_folder);
}

void require_cpu(const protocol::Settings& settings) {
  if (settings.device == "cpu") return;
  throw Error(Fault::unsupported, fmt::format("the native engine cannot compute on {}", settings.device),
              "it is built for the CPU alone", "Leave out --device, or use --backend transformers.");
}

}  // namespace wisdom::engines
