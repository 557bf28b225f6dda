#include <algorithm>

#include <fmt/format.h>

#include "task_table.hpp"

namespace wisdom::engines {
namespace {

/// A vector for each text, after sentence-transformers' Pooling, Dense and Normalize modules.
class Embedding final : public Task {
 public:
  Embedding(const TextSetup& text_setup, Network& network) : Task(text_setup), modules_(setup.modules) {
    network.add_pooling(modules_.pooling);
    for (const auto& module : modules_.after_pooling) {
      if (const auto* dense = std::get_if<DenseModule>(&module)) {
        network.add_dense(*dense);
      } else {
        network.add_normalize();
      }
    }
  }

  void prepare(protocol::ModelInfo& info) override {
    if (!modules_.declared) {
      info.notes.push_back(
          fmt::format("The model's files set no pooling, so its {}.",
                      modules_.pooling.front() == Pooling::mean ? "tokens are averaged" : "last token is taken"));
    }
    if (modules_.prompt.empty()) return;
    info.notes.push_back(fmt::format("The model's prompt \"{}\" goes before each input.", modules_.prompt));
    const auto ids = modules_.pool_prompt ? text::Ids() : encode("", setup.max_length()).encoding.ids;
    if (ids.empty()) return;
    // Its count includes a start token, but no special one at its end. A lone space might decode to nothing too.
    const bool closed =
        ids.back() == tokenizer.special().separator || tokenizer.decode(text::Ids(2, ids.back())).empty();
    skipped_tokens_ = ids.size() - (closed ? 1 : 0);
  }

  TokenizedInput encode(std::string_view text, std::size_t max_length) const override {
    return Task::encode(modules_.prompt + std::string(text), max_length);
  }

  TokenRange tokens_to_read(const text::Ids& ids) const override {
    const auto first = std::min(skipped_tokens_, ids.size() - 1);
    return {first, ids.size() - first};
  }

  protocol::Prediction decode(Rows pooled) override {
    const auto values = pooled[0];
    const auto kept = std::min<std::int64_t>(std::ssize(values), modules_.kept_dimensions.value_or(INT64_MAX));
    return protocol::Vector{{values.begin(), values.begin() + kept}};
  }

 private:
  const SentenceModules& modules_;
  std::size_t skipped_tokens_ = 0;  ///< Of the prompt, where pooling leaves it out.
};

}  // namespace

std::unique_ptr<Task> make_embedding(const TextSetup& setup, Network& network) {
  return std::make_unique<Embedding>(setup, network);
}

}  // namespace wisdom::engines
