#include "source.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "gguf_files.hpp"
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
const Names kAdapterWeights = {"adapter_model.safetensors", "adapter_model.bin"};
const Names kProcessorFiles = {"preprocessor_config.json", "processor_config.json", "normalizer.json"};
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

  std::optional<File> add_rare(const std::string& name) {
    auto file = source_.find_rare(name);
    if (file) add(*file);
    return file;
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

void add_modules(Collection& found, const std::vector<Module>& modules, const fs::path& encoder, const Parts& parts) {
  found.add_first(within(encoder, kEncoderSettings));
  found.add_first({"config_sentence_transformers.json"});
  for (const auto& [type, folder, code] : modules) {
    if (type == "Pooling" || type == "Dense") found.require(within(folder, {"config.json"}), Need::listed);
    if (type == "Dense") found.require(within(folder, kDenseWeights), Need::listed);
    if (!parts.for_python || type == "Pooling" || type == "Dense" || type == "Transformer") continue;
    // Only sentence-transformers itself runs the other kinds, and each saves some of these.
    for (const auto& name : within(folder, {"config.json", "tokenizer.json"})) found.add_rare(name);
    if (!found.add_rare(folder / kDenseWeights[0]) && !folder.empty()) found.add_rare(folder / kDenseWeights[1]);
  }
}

bool names_class(const std::optional<File>& tokenizer_config) {
  if (!tokenizer_config) return false;
  const auto config = read_config_json(tokenizer_config->path);
  return config.contains("tokenizer_class") && !config.at("tokenizer_class").is_null();
}

/// Unparsed, since a damaged config is the `config` stage's to report.
bool may_be_decoder(const std::optional<File>& config) {
  const auto text = config ? read_file(config->path, Fault::model_files, kMaxConfigBytes) : "";
  return std::ranges::any_of(std::array{R"("gpt2")", R"(ForCausalLM")", R"("rms_norm_eps")"},
                             [&](const char* mark) { return text.find(mark) != std::string::npos; });
}

void add_tokenizer(Collection& found, const fs::path& encoder, const Parts& parts) {
  // Having none is left to the engine, which can name the kind of tokenizer that it lacks.
  const auto vocabulary = found.add_first(within(encoder, kVocabularies));
  if (vocabulary && vocabulary->name.ends_with("vocab.json")) found.add_first(within(encoder, {"merges.txt"}));
  const auto config = found.add_first(within(encoder, {"tokenizer_config.json"}));
  for (const char* name : {"special_tokens_map.json", "added_tokens.json"}) found.add_first(within(encoder, {name}));
  // The model's type then decides the tokenizer's class, and with it the special tokens.
  if (!parts.config && !names_class(config)) found.add_first(within(encoder, {"config.json"}));
  if (!parts.for_python) return;
  for (const auto& names : kOtherVocabularies) found.add_first(within(encoder, names));
  for (const auto& name : within(encoder, kProcessorFiles)) found.add_rare(name);
}

/// Returns what is named in other repositories.
std::map<std::string, Names> add_code(Collection& found, const fs::path& encoder) {
  std::map<std::string, Names> others;
  // Each file may name more, so the list grows while it is read.
  for (std::size_t next = 0; next < std::min(found.files().size(), kMaxCodeFiles); ++next) {
    const auto path = found.files()[next].path;
    std::map<std::string, Names> named;
    if (path.filename().string().ends_with("config.json")) named = mapped_code(path);
    if (path.extension() == ".py") named[""] = imported_code(path);
    for (const auto& [repository, names] : named) {
      for (const auto& name : names) {
        if (repository.empty()) {
          found.add_first(within(encoder, {name}));
        } else {
          others[repository].push_back(name);
        }
      }
    }
  }
  return others;
}

/// It changes the weights beside it, unless the user named a file that `from_pretrained` would not load.
void add_adapter(Collection& found, const fs::path& encoder, const std::optional<std::string>& weights_name,
                 Located& located) {
  const auto among = [&](const Names& names) { return std::ranges::count(names, weights_name) > 0; };
  if (weights_name && !among(kWeights) && !among(kAdapterWeights)) return;
  const auto config = found.add_rare(encoder / "adapter_config.json");
  if (!config) return;
  found.require(within(encoder, kAdapterWeights), Need::listed);
  located.has_adapter = true;
  const auto options = read_config_json(config->path);
  if (const auto base = options.find("base_model_name_or_path");
      base != options.end() && base->is_string() && !base->get_ref<const std::string&>().empty())
    located.adapter_base = base->get<std::string>();
}

/// Shards, or a graph's data.
void add_listed_weights(Collection& found, const File& weights) {
  const auto folder = fs::path(weights.name).parent_path();
  const auto add = [&](const std::string& name) { found.require(within(folder, {name}), Need::listed); };
  if (weights.name.ends_with(".index.json")) std::ranges::for_each(read_shard_names(weights.path), add);
  std::ranges::for_each(data_of_graph(weights.path), add);
}

}  // namespace

Located collect(Source& source, const Parts& parts, const std::optional<std::string>& weights_name) {
  if (parts.weights && parts.format == Format::gguf) return collect_gguf(source, parts, weights_name);
  const auto listing = source.find("modules.json");
  const auto modules = listing ? read_modules(listing->path) : std::vector<Module>();
  const auto transformer = std::ranges::find(modules, "Transformer", &Module::type);
  const auto encoder = transformer == modules.end() ? fs::path() : transformer->folder;

  Located located;
  Collection found(source);
  std::optional<File> config;
  if (parts.config) config = found.add_first(within(encoder, {"config.json"}));
  if (parts.weights) add_adapter(found, encoder, weights_name, located);
  const bool required = parts.required && !located.has_adapter;
  // A model that is only a table of static embeddings has no transformer, and so no config.
  if (parts.config && !config && required && (modules.empty() || modules.front().type != "StaticEmbedding"))
    throw source.lacking(within(encoder, {"config.json"}), Need::config);
  if (parts.config && listing) {
    found.add(*listing);
    add_modules(found, modules, encoder, parts);
    for (const char* name : {"config_setfit.json", "sparse_linear.pt"}) {
      if (source.find_rare(name)) located.heads.emplace_back(name);
    }
  }
  if (parts.tokenizer) add_tokenizer(found, encoder, parts);
  const bool may_generate = parts.for_python || may_be_decoder(config);
  if (parts.config && may_generate) found.add_first(within(encoder, {"generation_config.json"}));
  if (parts.tokenizer && may_generate) found.add_rare(encoder / "chat_template.jinja");
  for (const auto& name : parts.code_files) found.require({name}, Need::listed);
  if (parts.code) {
    for (const auto& module : modules) {
      if (module.code) found.add_rare(*module.code);
    }
    located.other_code = add_code(found, encoder);
  }
  if (parts.weights) {
    const bool graph = parts.format != Format::torch && !weights_name;
    const auto usual = within(encoder, graph ? graph_names(parts) : kWeights);
    const auto need = graph ? Need::graph : Need::weights;
    const bool named = weights_name && !located.has_adapter;
    if (const auto weights = found.add_first(named ? Names{*weights_name} : usual, need, required)) {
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
