#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "wisdom/core/json_fwd.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::protocol {

inline constexpr std::size_t kMostLabels = 10;

/// The best labels, best first.
struct Ranking {
  std::vector<std::string> labels;
  std::vector<double> scores;

  bool operator==(const Ranking&) const = default;
};

/// The best label of each token.
struct TokenLabels {
  std::vector<std::string> labels;
  std::vector<double> scores;

  bool operator==(const TokenLabels&) const = default;
};

struct Text {
  std::string text;

  bool operator==(const Text&) const = default;
};

struct Vector {
  std::vector<float> values;

  bool operator==(const Vector&) const = default;
};

using Prediction = std::variant<Ranking, TokenLabels, Text, Vector>;

/// What a model gave for one input. Our engines give one prediction; a user's worker may give none, or one of each
/// kind.
class Output {
 public:
  Output() = default;
  template <std::convertible_to<Prediction> Kind>
  Output(Kind prediction) {
    set(std::move(prediction));
  }

  /// In place of any other of its kind. An empty list is no prediction, but an empty text is one.
  void set(Prediction prediction);

  /// Null where there is none of that kind.
  template <class Kind>
  [[nodiscard]] const Kind* get() const {
    for (const auto& prediction : predictions_) {
      if (const auto* found = std::get_if<Kind>(&prediction)) return found;
    }
    return nullptr;
  }
  template <class Kind>
  [[nodiscard]] Kind* get() {
    return const_cast<Kind*>(std::as_const(*this).get<Kind>());
  }

  /// In the order of the variant's kinds.
  [[nodiscard]] const std::vector<Prediction>& predictions() const { return predictions_; }
  [[nodiscard]] bool empty() const { return predictions_.empty(); }

  bool operator==(const Output&) const = default;

 private:
  std::vector<Prediction> predictions_;
};

/// What a model received for one input, and what it gave. A worker leaves out what it cannot know.
struct Answer {
  std::vector<std::int32_t> token_ids;
  Output output;
  std::optional<int> cut_tokens;       ///< Of the text, that didn't fit the model.
  std::optional<int> text_tokens;      ///< Of `token_ids`, that came from the text.
  std::optional<int> unknown_tokens;   ///< Of `text_tokens`, that the vocabulary lacks.
  std::optional<int> output_tokens;    ///< That it generated, the closing one included.
  std::optional<int> reference_rank;   ///< Of the input's reference among all candidates, from 1.
  std::optional<Duration> audio;       ///< The length of its sound.
  std::optional<std::string> warning;  ///< Why its time or its answer may mislead.
  std::optional<std::string> note;     ///< What was done to the input beyond tokenizing it.
  /// By a server's own count, in place of `token_ids`; and how many of those its cache served.
  std::optional<int> prompt_tokens, cached_tokens;

  /// The input's length, or 0 where it isn't known.
  [[nodiscard]] std::size_t tokens() const {
    return prompt_tokens ? static_cast<std::size_t>(*prompt_tokens) : token_ids.size();
  }
};

struct NotANumber : std::invalid_argument {
  NotANumber() : std::invalid_argument("the model's output holds NaN or infinity") {}
};

/// Reading throws `NotANumber` for a score or component that isn't finite.
void to_json(Json& json, const Answer& answer);
void from_json(const Json& json, Answer& answer);

}  // namespace wisdom::protocol
