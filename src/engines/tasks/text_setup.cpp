#include "wisdom/engines/tasks/text_setup.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "wisdom/engines/tasks/task_choice.hpp"

namespace wisdom::engines {
namespace {

constexpr std::int64_t kUsualPositions = 512;

std::size_t usable_positions(const ConfigFile& config) {
  const auto count = config.size("max_position_embeddings").value_or(kUsualPositions) -
                     padding_before_positions(config).value_or(-1) - 1;
  if (count < 1) throw config.damaged("max_position_embeddings", "it leaves no position after pad_token_id");
  return static_cast<std::size_t>(count);
}

}  // namespace

TextSetup::TextSetup(protocol::LoadRequest load_request, ConfigFile config_file)
    : request(std::move(load_request)),
      config(std::move(config_file)),
      task(choose_task(request, config)),
      modules(task == "embedding"        ? read_sentence_modules(*request.paths.folder, config)
              : task == "classification" ? read_cross_encoder(*request.paths.folder, config)
                                         : SentenceModules()),
      positions(usable_positions(config)) {}

void TextSetup::describe(protocol::ModelInfo& info) const {
  info.corrections = modules.corrections;
  if (!request.paths.graph_format && leaves_out_head(request, config))
    info.notes.push_back(fmt::format("The task {} doesn't run the head of {}.", task, architecture_of(config)));
}

bool TextSetup::has_chat_template() const {
  const fs::path folder = *request.paths.tokenizer_folder;
  return fs::exists(folder / "chat_template.jinja") ||
         !ConfigFile::if_present(folder / "tokenizer_config.json").get("chat_template", Json()).is_null();
}

void TextSetup::check_vocabulary(const Dimension& vocabulary) const {
  const auto cause = fmt::format("its vocabulary of {} tokens is larger than the embedding table: {}",
                                 tokenizer->size(), vocabulary.source);
  if (std::cmp_less_equal(tokenizer->size(), vocabulary.size)) return;
  // Several models come with added tokens that they lack and never get.
  if (request.paths.tokenizer_folder == request.paths.config_folder) throw unsupported(tokenizer->source(), cause);
  throw Error(Fault::model_files, fmt::format("cannot use the tokenizer {}", tokenizer->source().string()), cause,
              "Use the tokenizer that the model was trained with: see --tokenizer.");
}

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

std::optional<std::int64_t> padding_before_positions(const ConfigFile& config) {
  const auto family = config.get<std::string>("model_type", "");
  if (family == "mpnet") return 1;
  if (family != "roberta" && family != "xlm-roberta" && family != "camembert") return std::nullopt;
  const auto id = config.get("pad_token_id", 1);
  if (id < 0) throw unsupported(config.path(), "its pad_token_id is below zero");
  return id;
}

std::unique_ptr<text::Tokenizer> load_tokenizer(const protocol::ModelPaths& paths) {
  // Any other file that is named, such as vocab.txt or config.json, stands for its folder.
  const auto name = fs::path(paths.tokenizer_file.value_or("")).filename().string();
  const bool whole = name.ends_with(".json") && !name.ends_with("config.json") && name != "vocab.json";
  return whole ? text::load_tokenizer(*paths.tokenizer_folder, name) : text::load_tokenizer(*paths.tokenizer_folder);
}

void require_cpu(const Settings& settings) {
  if (settings.device == "cpu") return;
  throw Error(Fault::unsupported, fmt::format("cannot compute on {}", settings.device),
              "graphs and tokenizers run on the CPU alone", "Leave out --device.");
}

}  // namespace wisdom::engines
