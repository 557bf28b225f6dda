#include "wisdom/text/tokenizer.hpp"

#include <algorithm>
#include <array>

#include "classes.hpp"
#include "parts.hpp"
#include "refusals.hpp"

namespace wisdom::text {
namespace {

using Maker = std::unique_ptr<Tokenizer> (*)(const Section& config, TokenizerFile file);

struct Class {
  std::string_view name;        // Without "Fast" at its end.
  std::string_view model_type;  // The model type that gets this class when the files name none.
  Maker make;
};

constexpr std::array kClasses{
    Class{"BertTokenizer", "bert", make_bert_tokenizer},
    Class{"ConvBertTokenizer", "convbert", make_bert_tokenizer},
    Class{"DistilBertTokenizer", "distilbert", make_bert_tokenizer},
    Class{"ElectraTokenizer", "electra", make_bert_tokenizer},
    Class{"LayoutLMTokenizer", "layoutlm", make_bert_tokenizer},
    Class{"MobileBertTokenizer", "mobilebert", make_bert_tokenizer},
    Class{"SqueezeBertTokenizer", "squeezebert", make_bert_tokenizer},
    Class{"MPNetTokenizer", "mpnet", make_mpnet_tokenizer},
    Class{"RobertaTokenizer", "roberta", make_roberta_tokenizer},
    Class{"GPT2Tokenizer", "gpt2", make_gpt2_tokenizer},
    Class{"LlamaTokenizer", "", make_llama_tokenizer},
    Class{"Qwen2Tokenizer", "qwen3", make_qwen2_tokenizer},
    Class{"XLMRobertaTokenizer", "xlm-roberta", make_xlm_roberta_tokenizer},
    Class{"PreTrainedTokenizer", "", make_declared_tokenizer},
    Class{"TokenizersBackend", "llama", make_declared_tokenizer},
};

/// For these model types, `AutoTokenizer` overrules the class that the files name.
constexpr std::array kImposedClasses{
    Class{"TokenizersBackend", "mistral", make_declared_tokenizer},
    Class{"TokenizersBackend", "modernbert", make_declared_tokenizer},
    Class{"Qwen2Tokenizer", "qwen2", make_qwen2_tokenizer},
};

constexpr std::array kSentencePieceFiles{
    "sentencepiece.bpe.model", "sentencepiece.model", "spiece.model", "spm.model", "source.spm", "tokenizer.model"};

TokenizerFile read_tokenizer_file(const fs::path& folder, const fs::path& json_name) {
  if (const auto path = folder / json_name; is_present(path)) {
    auto file = read_tokenizer_json(path);
    // Even where the class would put its own parts in their place: the model was trained with the declared ones.
    check_kinds(file);
    return file;
  }
  if (const auto path = folder / "vocab.txt"; is_present(path)) return {{}, "WordPiece", {read_vocab_txt(path)}};
  // Before vocab.json, which such tokenizers may have too.
  const auto other =
      std::ranges::find_if(kSentencePieceFiles, [&](const char* name) { return is_present(folder / name); });
  if (other != kSentencePieceFiles.end() && !is_present(folder / "merges.txt")) {
    throw unsupported(folder / *other, "a SentencePiece model without a tokenizer.json made from it");
  }
  if (const auto path = folder / "vocab.json"; is_present(path)) {
    return read_vocab_and_merges(path, folder / "merges.txt");
  }
  throw Error(Fault::model_files, fmt::format("cannot find a tokenizer in {}", folder.string()),
              "it has no tokenizer.json, vocab.txt or vocab.json",
              "Name a folder or a hub model that has one with --tokenizer or --base-model.");
}

void check_options(const Section& config) {
  for (const auto* option :
       {"split_special_tokens", "fast_tokenizer_files", "init_inputs", "vocab", "fix_mistral_regex",
        "clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output"}) {
    if (config[option].is_set()) throw unsupported(config.file(), fmt::format("the option {}", option));
  }
  if (const auto code = config["auto_map"]; code.is_list() || code.has("AutoTokenizer")) {
    throw unsupported(config.file(), "a tokenizer with Python code of its own (auto_map)");
  }
}

Maker maker_of_class(const Section& named) {
  auto name = named.text();
  if (name.ends_with("Fast")) name.resize(name.size() - 4);
  const auto found = std::ranges::find(kClasses, name, &Class::name);
  if (found == kClasses.end())
    throw unsupported(named.file(), fmt::format(R"(the tokenizer_class "{}")", named.text()));
  return found->make;
}

/// Null where the files name no class and the model type imposes none.
Maker maker_of_settings(const Section& config, const Section& model, std::string_view type) {
  if (const auto found = std::ranges::find(kImposedClasses, type, &Class::model_type); found != kImposedClasses.end()) {
    return found->make;
  }
  const auto named = config["tokenizer_class"] ? config["tokenizer_class"] : model["tokenizer_class"];
  if (!named) return nullptr;
  const auto make = maker_of_class(named);
  // Dozens of other model types name these two classes, and `AutoTokenizer` overrules many of them.
  if ((make == make_llama_tokenizer || make == make_qwen2_tokenizer) &&
      std::ranges::find(kClasses, type, &Class::model_type) == kClasses.end()) {
    throw unsupported(model.file(), fmt::format(R"(a {} for the model_type "{}")", named.text(), type));
  }
  return make;
}

/// As `AutoTokenizer` chooses where the files name no class.
Maker maker_of_model(const Section& model, std::string_view type, const TokenizerFile& file) {
  if (type.empty() && !file.declared && file.model == "BPE") {
    throw damaged(
        file.tables.vocabulary.source(),
        "neither a tokenizer_class in tokenizer_config.json nor a model_type in config.json says whose it is");
  }
  if (type.empty()) return file.declared ? make_declared_tokenizer : make_bert_tokenizer;
  const auto found = std::ranges::find(kClasses, type, &Class::model_type);
  if (found == kClasses.end())
    throw unsupported(model.file(), fmt::format(R"(the tokenizer of model_type "{}")", type));
  return found->make;
}

}  // namespace

std::unique_ptr<Tokenizer> load_tokenizer(const fs::path& folder, const fs::path& json_name) {
  const auto config = read_section(folder / "tokenizer_config.json");
  const auto model = read_section(folder / "config.json");
  const auto type = model["model_type"] ? model["model_type"].text() : "";
  Maker make = maker_of_settings(config, model, type);
  check_options(config);
  auto file = read_tokenizer_file(folder, json_name);
  if (make == nullptr) make = maker_of_model(model, type, file);
  return make(config, std::move(file));
}

}  // namespace wisdom::text
