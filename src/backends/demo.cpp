#include "demo.hpp"

#include <cstring>
#include <random>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/inputs/workload.hpp"

namespace wisdom::backends {
namespace {

constexpr std::size_t kWidth = 192;
constexpr std::size_t kInnerWidth = 4 * kWidth;
constexpr std::size_t kLayers = 3;
constexpr std::size_t kHeads = 3;
constexpr std::size_t kPositions = 512;

/// The built-in sentences' words, and the letters to spell others in Latin script or Korean.
std::vector<std::string> make_vocabulary() {
  std::set<std::string> tokens;
  const auto add_letter = [&](const std::string& letter) { tokens.insert({letter, "##" + letter}); };
  for (char letter = '!'; letter <= '~'; ++letter) add_letter(lower({&letter, 1}));
  for (const char* letter : {"ß", "æ", "ø", "ł", "đ", "œ"}) add_letter(letter);
  // The tokenizer splits Korean syllables into the letters from U+1100 to U+11FF.
  for (int low = 0; low < 256; ++low) {
    add_letter({'\xE1', static_cast<char>(0x84 + low / 64), static_cast<char>(0x80 + low % 64)});
  }
  std::string word;
  for (const char letter : lower(fmt::format("{} ", fmt::join(inputs::built_in_sentences(), " ")))) {
    if (letter >= 'a' && letter <= 'z') {
      word += letter;
    } else if (!word.empty()) {
      tokens.insert(std::exchange(word, {}));
    }
  }
  std::vector<std::string> vocabulary{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"};
  vocabulary.insert(vocabulary.end(), tokens.begin(), tokens.end());
  return vocabulary;
}

class RandomWeights {
 public:
  void add(const std::string& name, std::size_t rows, std::size_t columns = 0, float mean = 0) {
    const auto start = values_.size() * sizeof(float);
    for (std::size_t left = rows * std::max<std::size_t>(columns, 1); left > 0; --left) {
      // The generator is the same in every standard library; its distributions aren't.
      values_.push_back(mean + static_cast<float>(static_cast<int>(generator_() % 2001) - 1000) / 8192);
    }
    header_[name] = {{"dtype", "F32"},
                     {"shape", columns > 0 ? Json{rows, columns} : Json{rows}},
                     {"data_offsets", {start, values_.size() * sizeof(float)}}};
  }

  void add_linear(const std::string& name, std::size_t outputs, std::size_t inputs) {
    add(name + ".weight", outputs, inputs);
    add(name + ".bias", outputs);
  }

  void add_norm(const std::string& name) {
    add(name + ".LayerNorm.weight", kWidth, 0, 1);
    add(name + ".LayerNorm.bias", kWidth);
  }

  /// As a safetensors file.
  void write(const fs::path& path) const {
    auto header = dump_json(header_);
    header.append((8 - header.size() % 8) % 8, ' ');
    const std::uint64_t header_bytes = header.size();
    PendingFile file(path);
    file.append({reinterpret_cast<const char*>(&header_bytes), sizeof header_bytes});
    file.append(header);
    file.append({reinterpret_cast<const char*>(values_.data()), values_.size() * sizeof(float)});
    file.commit();
  }

 private:
  std::mt19937 generator_;
  Json header_{{"__metadata__", {{"format", "pt"}}}};
  std::vector<float> values_;
};

RandomWeights make_weights(std::size_t vocabulary_size) {
  RandomWeights weights;
  weights.add("bert.embeddings.word_embeddings.weight", vocabulary_size, kWidth);
  weights.add("bert.embeddings.position_embeddings.weight", kPositions, kWidth);
  weights.add("bert.embeddings.token_type_embeddings.weight", 2, kWidth);
  weights.add_norm("bert.embeddings");
  for (std::size_t layer = 0; layer < kLayers; ++layer) {
    const auto in_layer = [&](std::string_view name) { return fmt::format("bert.encoder.layer.{}.{}", layer, name); };
    for (const char* name :
         {"attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"}) {
      weights.add_linear(in_layer(name), kWidth, kWidth);
    }
    weights.add_norm(in_layer("attention.output"));
    weights.add_linear(in_layer("intermediate.dense"), kInnerWidth, kWidth);
    weights.add_linear(in_layer("output.dense"), kWidth, kInnerWidth);
    weights.add_norm(in_layer("output"));
  }
  weights.add_linear("bert.pooler.dense", kWidth, kWidth);
  weights.add_linear("classifier", 2, kWidth);
  weights.add_linear("cls.predictions.transform.dense", kWidth, kWidth);
  weights.add_norm("cls.predictions.transform");
  weights.add("cls.predictions.bias", vocabulary_size);
  return weights;
}

}  // namespace

fs::path demo_folder() {
  auto folder = user_cache_folder() / "wisdom-bench" / "demo-1";
  const auto names = {"config.json", "vocab.txt", "model.safetensors"};
  if (std::ranges::all_of(names, [&](const char* name) { return fs::exists(folder / name); })) return folder;
  make_folder(folder);
  const auto vocabulary = make_vocabulary();
  write_file(folder / "vocab.txt", fmt::format("{}\n", fmt::join(vocabulary, "\n")));
  write_file(folder / "config.json", dump_json({{"model_type", "bert"},
                                                {"architectures", {"BertModel"}},
                                                {"vocab_size", vocabulary.size()},
                                                {"hidden_size", kWidth},
                                                {"intermediate_size", kInnerWidth},
                                                {"num_hidden_layers", kLayers},
                                                {"num_attention_heads", kHeads},
                                                {"max_position_embeddings", kPositions}}));
  make_weights(vocabulary.size()).write(folder / "model.safetensors");
  return folder;
}

}  // namespace wisdom::backends
