#include "source.hpp"

#include <algorithm>
#include <set>

#include "graphs.hpp"
#include "listings.hpp"
#include "own_code.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::hub {
namespace {

// Each list holds alternatives, the preferred one first.
const Names kWeights = {"model.safetensors", "model.safetensors.index.json", "pytorch_model.bin",
                        "pytorch_model.bin.index.json"};
const Names kDenseWeights = {"model.safetensors", "pytorch_model.bin"};
const Names kVocabularies = {"tokenizer.json", "vocab.txt", "vocab.json"};
const Names kEncoderSettings = {"sentence_bert_config.json",       "sentence_roberta_config.json",
                                "sentence_distilbert_config.json", "sentence_camembert_config.json",
                                "sentence_albert_config.json",     "sentence_xlm-roberta_config.json",
                                "sentence_xlnet_config.json"};
const std::vector<Names> kOtherVocabularies = {
    {"vocab.txt"},
    {"vocab.json", "vocab-src.json"},
    {"merges.txt", "bpe.codes"},
    {"spiece.model", "sentencepiece.bpe.model", "sentencepiece.model", "spm.model", "tokenizer.model", "source.spm"},
    {"target.spm", "vocab-tgt.json"},
};
constexpr std::size_t kMaxCodeFiles = 1000;
constexpr std::size_t kMaxNamesShown = 8;

Names within(const fs::path& folder, Names names) {
  for (auto& name : names) name = (folder / name).string();
  return names;
}

/// The files found so far, each once.
class Collection {
 public:
  explicit Collection(Source& source) : source_(source) {}

  void add(const File& file) {
    if (names_.insert(file.name).second) files_.push_back(file);
  }

  std::optional<File> add_first(const Names& names) {
    for (const auto& name : names) {
      if (auto file = source_.find(name)) {
        add(*file);
        return file;
      }
    }
    return std::nullopt;
  }

  File require(const Names& names, Need need) {
    if (auto file = add_first(names)) return *file;
    throw source_.lacking(names, need);
  }

  std::optional<File> add_first(const Names& names, Need need, bool required) {
    return required ? require(names, need) : add_first(names);
  }

  [[nodiscard]] const std::vector<File>& files() const { return files_; }

 private:
  Source& source_;
  std::set<std::string> names_;
  std::vector<File> files_;
};

void add_modules(Collection& found, const std::vector<Module>& modules, const fs::path& encoder) {
  found.add_first(within(encoder, kEncoderSettings));
  found.add_first({"config_sentence_transformers.json"});
  for (const auto& [type, folder] : modules) {
    if (type == "Pooling" || type == "Dense") found.require(within(folder, {"config.json"}), Need::listed);
    if (type == "Dense") found.require(within(folder, kDenseWeights), Need::listed);
  }
}

bool names_class(const std::optional<File>& tokenizer_config) {
  if (!tokenizer_config) return false;
  const auto config = read_json(tokenizer_config->path, Fault::model_files, kMaxConfigBytes);
  return config.contains("tokenizer_class") && !config.at("tokenizer_class").is_null();
}

/// Unparsed, since a damaged config is the `config` stage's to report.
bool generates_natively(const std::optional<File>& config) {
  return config && read_file(config->path, Fault::model_files, kMaxConfigBytes).find(R"("gpt2")") != std::string::npos;
}

void add_tokenizer(Collection& found, const fs::path& encoder, Parts parts) {
  // Having none is left to the engine, which can name the kind of tokenizer that it lacks.
  const auto vocabulary = found.add_first(within(encoder, kVocabularies));
  if (vocabulary && vocabulary->name.ends_with("vocab.json")) found.add_first(within(encoder, {"merges.txt"}));
  const auto config = found.add_first(within(encoder, {"tokenizer_config.json"}));
  for (const char* name : {"special_tokens_map.json", "added_tokens.json"}) found.add_first(within(encoder, {name}));
  // The model's type then decides the tokenizer's class, and with it the special tokens.
  if (!parts.config && !names_class(config)) found.add_first(within(encoder, {"config.json"}));
  if (!parts.for_python) return;
  for (const auto& names : kOtherVocabularies) found.add_first(within(encoder, names));
}

void add_code(Collection& found, const fs::path& encoder) {
  // Each file may name more, so the list grows while it is read.
  for (std::size_t next = 0; next < std::min(found.files().size(), kMaxCodeFiles); ++next) {
    const auto path = found.files()[next].path;
    Names names;
    if (path.filename() == "config.json" || path.filename() == "tokenizer_config.json") names = mapped_code(path);
    if (path.extension() == ".py") names = imported_code(path);
    for (const auto& name : names) found.add_first(within(encoder, {name}));
  }
}

/// Shards, or a graph's data.
void add_listed_weights(Collection& found, const File& weights) {
  const auto folder = fs::path(weights.name).parent_path();
  const auto add = [&](const std::string& name) { found.require(within(folder, {name}), Need::listed); };
  if (weights.name.ends_with(".index.json")) std::ranges::for_each(read_shard_names(weights.path), add);
  std::ranges::for_each(data_of_graph(weights.path), add);
}

}  // namespace

Located collect(Source& source, Parts parts, const std::optional<std::string>& weights_name) {
  const auto listing = source.find("modules.json");
  const auto modules = listing ? read_modules(listing->path) : std::vector<Module>();
  const auto transformer = std::ranges::find(modules, "Transformer", &Module::type);
  const auto encoder = transformer == modules.end() ? fs::path() : transformer->folder;

  Located located;
  Collection found(source);
  std::optional<File> config;
  if (parts.config) config = found.add_first(within(encoder, {"config.json"}), Need::config, parts.required);
  if (parts.config && listing) {
    found.add(*listing);
    add_modules(found, modules, encoder);
  }
  if (parts.tokenizer) add_tokenizer(found, encoder, parts);
  if (parts.config && (parts.for_python || generates_natively(config)))
    found.add_first(within(encoder, {"generation_config.json"}));
  if (parts.code) add_code(found, encoder);
  if (parts.weights) {
    const bool graph = parts.format != Format::torch && !weights_name;
    const auto usual = within(encoder, graph ? graph_names(parts) : kWeights);
    const auto need = graph ? Need::graph : Need::weights;
    if (const auto weights = found.add_first(weights_name ? Names{*weights_name} : usual, need, parts.required)) {
      add_listed_weights(found, *weights);
      located.weights = weights->path;
    }
  }
  located.files = found.files();
  located.folder = source.folder();
  located.encoder_folder = (located.folder / encoder / "").parent_path();
  return located;
}

std::string either(const Names& names) {
  std::string text;
  for (const auto& name : names) {
    if (!text.empty()) text += &name == &names.back() ? " or " : ", ";
    text += name;
  }
  return text;
}

Names some(Names names) {
  if (names.size() <= kMaxNamesShown) return names;
  const auto others = counted(names.size() - kMaxNamesShown, "other");
  names.resize(kMaxNamesShown);
  names.push_back(others);
  return names;
}

bool is_vocabulary(const fs::path& name) { return std::ranges::count(kVocabularies, name.filename().string()) > 0; }

}  // namespace wisdom::hub
