#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "wisdom/core/json.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::protocol {

/// What to measure, and how. `options()` describes each field.
struct Settings {
  std::optional<std::string> model, revision, base_model, tokenizer, onnx, task;
  std::optional<std::string> sentences, pairs, candidates, references;
  std::optional<std::string> column, pair_column, candidate_column, reference_column, encoding;
  std::vector<std::string> text, text_pair;
  std::optional<int> slots, length, candidate_count;
  std::vector<std::string> input, shape;
  std::optional<int> max_new_tokens, min_new_tokens, beam;
  std::optional<std::string> source_lang, target_lang;
  std::optional<std::string> data, bpe_codes, sentencepiece_model, nonbreaking_prefixes;
  bool lowercase = false;
  bool moses_no_dash_splits = false;
  bool pretokenized = false;

  std::string backend = "libtorch";
  std::optional<std::string> worker, python, script, tokenizer_restore;
  bool trust_remote_code = false;
  std::optional<int> requests;
  std::optional<int> threads;
  int batch = 1;
  std::string precision = "fp32";
  std::string device = "cpu";
  std::optional<std::string> optimize;
  std::string cache = "warm";
  std::optional<Duration> idle;
  bool revalidate = false;

  int processes = 6;
  std::optional<int> repeats;
  std::optional<Duration> timeout;
  std::optional<std::string> memory_limit;
  std::optional<int> retries;
  std::vector<std::string> budget;
  bool profile = false;

  /// The names of the options that the user set, as opposed to defaults.
  std::set<std::string, std::less<>> given;
};

enum class Role {
  workload,  ///< Changes what is measured, so it is part of a case's id.
  effort,    ///< Changes only how long we look, or how we judge what we saw.
  reading,   ///< Says how files were saved. What they hold is compared instead.
};

/// A setting as users know it: a flag, a key of `--vs` and a key of a record's `settings`.
struct Option {
  using Field = std::variant<std::string Settings::*, std::optional<std::string> Settings::*, int Settings::*,
                             std::optional<int> Settings::*, bool Settings::*, std::optional<Duration> Settings::*,
                             std::vector<std::string> Settings::*>;

  std::string_view name;
  Field field;
  std::string_view placeholder;
  std::string_view help;
  std::vector<std::string_view> choices;
  int most = 0;  ///< For a number; the least is 1.
  Role role = Role::workload;

  [[nodiscard]] bool is_list() const { return std::holds_alternative<std::vector<std::string> Settings::*>(field); }
};

[[nodiscard]] std::span<const Option> options();

/// Throws `Fault::input`.
[[nodiscard]] const Option& option_named(std::string_view name);

/// The options that this one stands in for, and so replaces where they are only inherited.
[[nodiscard]] std::vector<std::string_view> rivals_of(std::string_view name);

/// Whether each input is two texts.
[[nodiscard]] bool has_pairs(const Settings& settings);

/// `--pairs` or `--sentences`.
[[nodiscard]] const std::optional<std::string>& input_file(const Settings& settings);

/// Whether answers are scored: against a file, or a column of the inputs' file.
[[nodiscard]] bool has_references(const Settings& settings);

/// Back to its default, as if it had never been given.
void reset(Settings& settings, std::string_view name);

/// Sets an option from what a user typed; a list grows by one. Throws `Fault::input`.
void assign(Settings& settings, std::string_view name, std::string_view value);

/// Throws `Fault::input` where settings contradict each other or name nothing to measure.
void check(const Settings& settings);

/// The model as written, or else the script or the worker's command.
[[nodiscard]] const std::string& subject(const Settings& settings);

/// By option, as an id spells them: a list stands as a digest.
using SettingTexts = std::map<std::string, std::string>;

/// The settings that change what is measured, defaults included.
[[nodiscard]] SettingTexts workload_of(const Settings& settings);

/// The subject and the workload settings that the user gave, in alphabetical order: "demo batch=8 threads=2".
[[nodiscard]] std::string case_id(const Settings& settings);

void to_json(Json& json, const Settings& settings);
void from_json(const Json& json, Settings& settings);

}  // namespace wisdom::protocol
