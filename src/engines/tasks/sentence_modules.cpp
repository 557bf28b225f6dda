#include "wisdom/engines/tasks/sentence_modules.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "wisdom/core/json.hpp"
#include "wisdom/engines/tasks/task_choice.hpp"

namespace wisdom::engines {
namespace {

struct Module {
  std::string type;  // The class alone where it is one of sentence-transformers' own, whose paths change.
  fs::path folder;
};

std::vector<Module> list_modules(const fs::path& folder) {
  const auto file = folder / "modules.json";
  std::vector<Module> modules;
  if (!fs::exists(file)) return modules;
  try {
    for (const auto& entry : read_json(file, Fault::model_files).get<std::vector<Json>>()) {
      auto type = entry.at("type").get<std::string>();
      if (type.starts_with("sentence_transformers.")) type.erase(0, type.rfind('.') + 1);
      modules.push_back({type, folder / entry.at("path").get<std::string>()});
    }
  } catch (const Json::exception& error) {
    throw Error(Fault::model_files, fmt::format("cannot read {}", file.string()), describe(error),
                "Use the file that was saved with this model.");
  }
  return modules;
}

/// Old models name the file after their family.
ConfigFile read_transformer_config(const fs::path& folder) {
  for (const auto* family : {"bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet"}) {
    const auto path = folder / fmt::format("sentence_{}_config.json", family);
    if (fs::exists(path)) return ConfigFile(path);
  }
  return ConfigFile::if_present(folder / "sentence_bert_config.json");
}

void read_transformer(const fs::path& folder, SentenceModules& modules) {
  const auto config = read_transformer_config(folder);
  const bool scores = modules.cross_encoder;
  config.allow("transformer_task", {scores ? "sequence-classification" : "feature-extraction"});
  config.allow("module_output_name", {scores ? "scores" : "token_embeddings"});
  const Json text{{"method", "forward"}, {"method_output_name", scores ? "logits" : "last_hidden_state"}};
  config.allow("modality_config", {Json::object({{"text", text}})});
  for (const auto* key : {"processing_kwargs", "model_kwargs", "config_kwargs", "processor_kwargs", "model_args",
                          "config_args", "tokenizer_args"}) {
    // The library drops this one.
    if (const auto given = config.get(key, Json::object()); given.size() != given.count("trust_remote_code"))
      config.allow(key, {});
  }
  for (const auto* key : {"query_length", "document_length", "query_expansion", "tokenizer_name_or_path"})
    config.allow(key, {});
  modules.max_length = config.size("max_seq_length");
  modules.lower_case = config.get("do_lower_case", false);
}

void read_pooling(const fs::path& folder, SentenceModules& modules) {
  struct Mode {
    std::string_view name, flag;
    Pooling pooling;
  };
  static constexpr auto kModes = std::to_array<Mode>({
      {"cls", "pooling_mode_cls_token", Pooling::first},
      {"max", "pooling_mode_max_tokens", Pooling::max},
      {"mean", "pooling_mode_mean_tokens", Pooling::mean},
      {"mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens", Pooling::mean_sqrt_length},
      {"weightedmean", "pooling_mode_weightedmean_tokens", Pooling::weighted_mean},
      {"lasttoken", "pooling_mode_lasttoken", Pooling::last},
  });
  const ConfigFile config(folder / "config.json");
  modules.pool_prompt = config.get("include_prompt", true);
  modules.pooling.clear();
  const auto names = config.get("pooling_mode", Json());  // One, or a list.
  for (const auto& name : names) {
    const auto* mode = std::ranges::find_if(kModes, [&](const Mode& known) { return name == Json(known.name); });
    if (mode == kModes.end())
      throw unsupported(config.path(), fmt::format("no pooling {} is implemented", dump_json(name)));
    modules.pooling.push_back(mode->pooling);
  }
  for (const auto& mode : kModes) {
    if (names.is_null() && config.get(mode.flag, false)) modules.pooling.push_back(mode.pooling);
  }
  if (names.is_null() && !modules.pooling.empty() && config.get("pooling_mode_mean_tokens", Json()).is_null())
    modules.corrections.emplace_back("its pooling has no mean");
  if (modules.pooling.empty()) modules.pooling = {Pooling::mean};
}

/// Refuses a module that works on anything but the sentence's embedding.
ConfigFile read_later_module(const fs::path& folder) {
  auto config = ConfigFile::if_present(folder / "config.json");
  config.allow("module_input_name", {"sentence_embedding"});
  config.allow("module_output_name", {"sentence_embedding"});
  return config;
}

DenseModule read_dense(const ConfigFile& config) {
  static const std::map<std::string, Activation> activations{
      {"torch.nn.modules.activation.GELU", Activation::gelu},
      {"torch.nn.modules.activation.ReLU", Activation::relu},
      {"torch.nn.modules.activation.Tanh", Activation::tanh},
      {"torch.nn.modules.linear.Identity", Activation::none},
  };
  config.allow("use_residual", {false});
  for (const auto* key : {"in_features", "out_features"}) {
    if (!config.size(key)) throw config.damaged(key, "it is missing");
  }
  const auto folder = config.path().parent_path();
  return {.weights = folder / (fs::exists(folder / "model.safetensors") ? "model.safetensors" : "pytorch_model.bin"),
          .inputs = read_dimension(config, "in_features", 0),
          .outputs = read_dimension(config, "out_features", 0),
          .bias = config.get("bias", true),
          .activation = config.choose("activation_function", activations, "torch.nn.modules.activation.Tanh")};
}

void read_model_options(const fs::path& folder, SentenceModules& modules) {
  const auto config = ConfigFile::if_present(folder / "config_sentence_transformers.json");
  modules.kept_dimensions = config.size("truncate_dim");
  const auto name = config.get<std::string>("default_prompt_name", "");
  if (name.empty()) return;
  const auto prompts = config.get<std::map<std::string, std::string>>("prompts", {});
  if (!prompts.contains(name)) throw config.damaged("default_prompt_name", "there is no prompt of that name");
  modules.prompt = prompts.at(name);
}

}  // namespace

std::optional<std::string> sentence_model_kind(const fs::path& folder) {
  if (!fs::exists(folder / "modules.json")) return std::nullopt;
  return ConfigFile::if_present(folder / "config_sentence_transformers.json")
      .get<std::string>("model_type", "SentenceTransformer");
}

SentenceModules read_cross_encoder(const fs::path& folder, const ConfigFile& config) {
  static const std::map<std::string, Scoring> activations{{"torch.nn.modules.linear.Identity", Scoring::raw},
                                                          {"torch.nn.modules.activation.Sigmoid", Scoring::sigmoid}};
  SentenceModules result{.cross_encoder = sentence_model_kind(folder) == kCrossEncoder};
  if (!result.cross_encoder) return result;
  const auto modules = list_modules(folder);
  if (modules.size() != 1 || modules.front().type != "Transformer")
    throw unsupported(folder / "modules.json",
                      "the head of this CrossEncoder is made of modules, which is not implemented");
  read_transformer(modules.front().folder, result);
  const ConfigFile options(folder / "config_sentence_transformers.json");
  options.allow("default_prompt_name", {});
  const ConfigFile older(config.path(), config.get("sentence_transformers", Json::object()));
  for (const auto* file : {&older, &options}) {
    if (!file->get("activation_fn", Json()).is_null())
      result.activation = file->choose("activation_fn", activations, "");
  }
  result.corrections.emplace_back("its scores are those of CrossEncoder");
  return result;
}

SentenceModules read_sentence_modules(const fs::path& folder, const ConfigFile& config) {
  SentenceModules result;
  if (sentence_model_kind(folder).value_or(std::string(kCrossEncoder)) == kCrossEncoder) {
    if (architecture_of(config).ends_with("ForCausalLM") && config.get("is_causal", true))
      result = {.pooling = {Pooling::last}, .corrections = {"a causal model's embedding is its last token's"}};
    return result;
  }
  ConfigFile::if_present(folder / "config_sentence_transformers.json").allow("model_type", {"SentenceTransformer"});
  const auto modules = list_modules(folder);
  for (std::size_t place = 0; const auto& [type, path] : modules) {
    if (place == 0 && type == "Transformer") {
      read_transformer(path, result);
    } else if (place == 1 && type == "Pooling") {
      read_pooling(path, result);
      result.declared = true;
    } else if (place > 1 && type == "Dense") {
      result.after_pooling.emplace_back(read_dense(read_later_module(path)));
    } else if (place > 1 && type == "Normalize") {
      read_later_module(path);
      result.after_pooling.emplace_back(NormalizeModule{});
    } else {
      throw unsupported(
          folder / "modules.json",
          fmt::format("module {} is {}; implemented: Transformer, Pooling, then any Dense and Normalize", place, type));
    }
    ++place;
  }
  if (!result.declared) throw unsupported(folder / "modules.json", "it lists no Pooling module");
  read_model_options(folder, result);
  return result;
}

}  // namespace wisdom::engines
