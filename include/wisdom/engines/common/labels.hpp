#pragma once

#include <map>
#include <span>
#include <string>

#include "wisdom/engines/common/config_file.hpp"
#include "wisdom/protocol/answer.hpp"
#include "wisdom/text/tokenizer.hpp"

namespace wisdom::engines {

enum class Scoring { raw, sigmoid, softmax };

/// A classifier's classes, as its config describes them.
class Labels {
 public:
  explicit Labels(const ConfigFile& config);

  [[nodiscard]] const Extent& count() const { return count_; }
  [[nodiscard]] std::string name(std::int64_t index) const;
  /// From logits to scores, as transformers' pipeline does it.
  [[nodiscard]] Scoring scoring() const { return scoring_; }

 private:
  std::map<std::string, std::string> names_;
  Extent count_;
  Scoring scoring_ = Scoring::softmax;
};

/// The best label of each token and its probability, from logits [tokens, labels].
[[nodiscard]] protocol::Output label_tokens(std::span<const float> logits, const Labels& labels);

/// A masked language model's label for an id, which may lie beyond the vocabulary.
[[nodiscard]] std::string token_label(const text::Tokenizer& tokenizer, std::int64_t id);

}  // namespace wisdom::engines
