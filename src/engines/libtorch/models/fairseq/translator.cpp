#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "generation/generate.hpp"
#include "names.hpp"
#include "native_model.hpp"
#include "network.hpp"
#include "wisdom/core/encoding.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::libtorch {
namespace fairseq {
namespace {

using protocol::Stage;

/// Without its subwords, such a model would run on `<unk>` and be timed on too few tokens.
void require_subwords(const text::FairseqTextOptions& options) {
  if (options.bpe_codes || options.sentencepiece_model || !options.moses) return;
  const auto dictionary = decode_text(read_file(options.source_dictionary, Fault::model_files)).text;
  if (dictionary.find("@@ ") == std::string::npos && dictionary.find("\n▁") == std::string::npos) return;
  throw Error(Fault::model_files, fmt::format("cannot cut words as {} needs", options.source_dictionary.string()),
              "it holds pieces of words, and no codes were found",
              "Name them with --bpe-codes or --sentencepiece-model, or give --pretokenized if the inputs are cut.");
}

Dimension vocabulary_of(const fs::path& dictionary, std::size_t size) {
  return {static_cast<std::int64_t>(size),
          fmt::format("{} has {} symbols, with the 4 special ones", dictionary.string(), size)};
}

class Translator final : public NativeModel {
 public:
  Translator(const protocol::LoadRequest& request, const worker::TimeStage& time_stage)
      : NativeModel(request.settings) {
    time_stage(Stage::config, [&] { spec_ = read_spec(request); });
    time_stage(Stage::tokenizer, [&] { read_text_files(); });
    load_weights(nullptr, time_stage, [&] {
      Weights weights(with_modern_names(checkpoint::open_checkpoint(*request.paths.weights), spec_), compute);
      weights.advise(kUseItAsSaved);
      encoder_.emplace(weights, spec_);
      decoder_.emplace(weights, spec_);
      weights.check_all_taken("the transformer that its settings describe", [](const std::string& name) {
        return name == "encoder.version" || name == "decoder.version";
      });
      return weights;
    });
  }

  void stage(const protocol::Batch& batch) override {
    const auto is_cut = [](const protocol::Input& input) { return input.text.find("@@ ") != std::string::npos; };
    if (!spec_.text.bpe_codes || spec_.text.moses || std::ranges::none_of(batch, is_cut)) return;
    throw Error(Fault::model_files, fmt::format("cannot apply {}", spec_.text.bpe_codes->string()),
                "an input holds \"@@ \", so it is cut into subwords already",
                "Remove each \"@@ \" from the inputs: --pretokenized leaves out Moses, and not the codes.");
  }

  void tokenize(const protocol::Batch& batch) override {
    sources_.clear();
    cut_tokens_.clear();
    for (const auto& input : batch) {
      auto& ids = sources_.emplace_back(text_->encode(input.tokens ? repeated(input.text, *input.tokens) : input.text));
      const auto kept =
          std::min<std::int64_t>(std::ssize(ids), input.tokens ? *input.tokens : spec_.encoder.positions.size);
      // A cut that was asked for draws no warning.
      cut_tokens_.push_back(input.tokens ? 0 : static_cast<int>(std::ssize(ids) - kept));
      ids.erase(ids.begin() + kept - 1, ids.end() - 1);
    }
  }

  void decode() override {
    texts_.clear();
    for (const auto& target : targets_) texts_.push_back(text_->decode(target));
  }

  [[nodiscard]] std::optional<worker::Generation> generation() const override { return generation_; }

  [[nodiscard]] std::vector<protocol::Answer> answers() const override {
    std::vector<protocol::Answer> answers;
    answers.reserve(sources_.size());
    for (const auto& ids : sources_) {
      const auto index = answers.size();
      answers.push_back({.token_ids = ids,
                         .output = protocol::Text{texts_[index]},
                         .cut_tokens = cut_tokens_[index],
                         .text_tokens = static_cast<int>(ids.size() - 1),
                         .unknown_tokens = static_cast<int>(std::ranges::count(ids, kUnknown)),
                         .output_tokens = static_cast<int>(targets_[index].size())});
    }
    return answers;
  }

 private:
  void read_text_files() {
    const auto& options = spec_.text;
    text_.emplace(options);
    require_subwords(options);
    spec_.encoder.vocabulary = vocabulary_of(options.source_dictionary, text_->source_size());
    spec_.decoder.vocabulary = vocabulary_of(options.target_dictionary, text_->target_size());
    facts = {.task = "translation", .architecture = "fairseq " + spec_.architecture, .warnings = text_->warnings()};
    facts.notes.push_back(fmt::format("Each answer is at most {} new tokens, from {} to {}, found with a beam of {}.",
                                      spec_.search.most_tokens, options.source_lang, options.target_lang,
                                      spec_.search.beam));
  }

  /// With at least so many tokens. Only an input's first call pays for finding the number of copies.
  const std::string& repeated(const std::string& text, int tokens) {
    auto& known = repeated_[tokens];
    if (const auto found = known.find(text); found != known.end()) return found->second;
    const auto what = fmt::format("cannot make an input of {} tokens", tokens);
    if (tokens < 1 || tokens > spec_.encoder.positions.size) {
      throw Error(Fault::unsupported, what,
                  fmt::format("this model takes 1 to {}, the closing one included", spec_.encoder.positions.size));
    }
    auto copies = text;
    // Copies can have fewer tokens than the text alone, as where a full stop no longer ends the sentence.
    for (std::int64_t count = 1, have = 0; (have = std::ssize(text_->encode(copies)) - 1) < tokens - 1;) {
      if (have == 0 || count > tokens) {
        throw Error(Fault::unsupported, what, fmt::format("\"{}\" has no tokens to repeat", clip(printable(text), 40)),
                    "Use another text.");
      }
      for (const auto wanted = (count * (tokens - 1) + have - 1) / have; count < wanted; ++count) {
        copies.append(" ").append(text);
      }
    }
    return known[text] = std::move(copies);
  }

  void run() override {
    const auto encoded = (*encoder_)(sources_);
    compute.synchronize();
    generation_ = {.encoded = Clock::now()};
    decoder_->start(encoded, sources_);
    BeamSearch search(sources_.size(), spec_.search);
    generate(search, [&](auto hypotheses) { return decoder_->step(hypotheses); }, generation_);
    targets_.clear();
    while (targets_.size() < sources_.size()) {
      if (targets_.emplace_back(search.best(targets_.size())).empty()) throw protocol::NotANumber();
    }
  }

  Spec spec_;
  std::optional<text::FairseqText> text_;
  std::optional<SourceEncoder> encoder_;
  std::optional<TargetDecoder> decoder_;
  std::map<int, std::map<std::string, std::string>> repeated_;

  std::vector<text::Ids> sources_, targets_;
  std::vector<int> cut_tokens_;
  std::vector<std::string> texts_;
  worker::Generation generation_;
};

}  // namespace
}  // namespace fairseq

std::unique_ptr<worker::Model> load_fairseq(const protocol::LoadRequest& request, const worker::TimeStage& time_stage) {
  return std::make_unique<fairseq::Translator>(request, time_stage);
}

}  // namespace wisdom::libtorch
