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
    Class{"XLMRobertaTokenizer", "xlm-roberta", make_xlm_roberta_tokenizer},
    Class{"PreTrainedTokenizer", "", make_declared_tokenizer},
    Class{"TokenizersBackend", "", make_declared_tokenizer},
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
  for (const auto* option : {"split_special_tokens", "fast_tokenizer_files", "init_inputs", "vocab"}) {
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

/// As `AutoTokenizer` chooses where tokenizer_config.json names no class.
Maker maker_of_model(const Section& model, const TokenizerFile& file) {
  if (model["tokenizer_class"]) return maker_of_class(model["tokenizer_class"]);
  const auto type = model["model_type"] ? model["model_type"].text() : "";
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
  Maker make = config["tokenizer_class"] ? maker_of_class(config["tokenizer_class"]) : nullptr;
  check_options(config);
  auto file = read_tokenizer_file(folder, json_name);
  if (make == nullptr) make = maker_of_model(read_section(folder / "config.json"), file);
  return make(config, std::move(file));
}

}  // namespace wisdom::text
