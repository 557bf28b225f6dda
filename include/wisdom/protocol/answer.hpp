#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "wisdom/core/json.hpp"

namespace wisdom::protocol {

inline constexpr std::size_t kMostLabels = 10;

/// One of: labels with their scores, best first; a label and its score for each token; a text; a vector.
struct Output {
  std::vector<std::string> labels;
  std::vector<double> scores;
  std::vector<std::string> token_labels;
  std::vector<double> token_scores;
  std::optional<std::string> text;
  std::vector<float> vector;
};

/// What a model received for one input, and what it gave. A worker leaves out what it cannot know.
struct Answer {
  std::vector<std::int32_t> token_ids;
  Output output;
  std::optional<int> cut_tokens;      ///< Of the text, that didn't fit the model.
  std::optional<int> text_tokens;     ///< Of `token_ids`, that came from the text.
  std::optional<int> unknown_tokens;  ///< Of `text_tokens`, that the vocabulary lacks.
  std::optional<int> output_tokens;   ///< That it generated, the closing one included.
  std::optional<int> reference_rank;  ///< Of the input's reference among all candidates, from 1.
  std::optional<std::string> note;    ///< What was done to the input beyond tokenizing it.
};

struct NotANumber : std::invalid_argument {
  NotANumber() : std::invalid_argument("the model's output holds NaN or infinity") {}
};

/// Reading throws `NotANumber` for a score or component that isn't finite.
void to_json(Json& json, const Answer& answer);
void from_json(const Json& json, Answer& answer);

}  // namespace wisdom::protocol
