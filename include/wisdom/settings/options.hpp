#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <variant>

#include "wisdom/settings/settings.hpp"

/// The one table of options. Flags, help, checks, a suite's keys and schema, a record's `settings` and ids come from
/// it.
namespace wisdom::settings {

enum class Role {
  workload,  ///< Changes what is measured, so it is part of a case's id.
  effort,    ///< Changes only how long we look, or how we judge what we saw. `suite` takes these alone as flags.
  reading,   ///< Says how files were saved. What they hold is compared instead.
};

/// Commands and kinds of model that don't take every option.
enum class Use {
  run,
  suite,
  ab,
  tune,
  capacity,
  micro,
  tensor_model,
  fairseq_model,
  tokenizer_alone,
  served,           ///< Any model behind HTTP.
  own_server,       ///< One that `--serve` or `--url` names, whose model is not ours to find.
  attached_server,  ///< One that is already running.
};

/// What a back end can do. An option may need one, and each back end's descriptor lists those that it has.
enum class Capability {
  script,          ///< Runs the functions of `--script`, which knows its own files.
  interpreter,     ///< Runs in the Python of `--python`.
  model_code,      ///< Runs the code and pickles that come with a model.
  borrowed_graph,  ///< Takes its graph from another model's files.
  overlapping_calls,
  packing,
  generation,
  fairseq,
  tensors,
  files,     ///< Takes images or audio.
  chat,      ///< Applies a chat template.
  adapters,  ///< Loads a PEFT adapter.
  micro,     ///< Has a program for `wisdom-bench micro`.
  http,      ///< Sends its inputs to a server.
  address,   ///< That server is the one of `--serve` or `--url`.
  gguf,      ///< That server is llama.cpp's, which we start.
};

enum class Trait {
  chooses_files,   ///< It decides which of a model's files are fetched.
  column,          ///< It names a column, in any letter case or by number.
  same_answers,    ///< It has no say in what the same weights answer to the same input.
  always_noted,    ///< A comparison notes its change, although its `aspect` tells of one too.
  implementation,  ///< Cases that differ only in these are ways to run the same work.
  backend_detail,  ///< It only says how a back end gets at the model.
  spelt_out,       ///< A list that an id shows, in place of its digest.
  may_hold_secret,
  of_tree,         ///< It may name code or a model by its path, which each commit then has its own of.
  never_dropped,   ///< It gives the inputs, so a back end that lacks it cannot go without.
  unspelt_if_off,  ///< A switch that is younger than stored fingerprints, which its default must not change.
};

/// A setting as users know it: a flag, and a key of `--vs`, of a suite and of a record's `settings`.
struct Option {
  using Field = std::variant<std::string Settings::*, std::optional<std::string> Settings::*, int Settings::*,
                             std::optional<int> Settings::*, bool Settings::*, std::optional<Duration> Settings::*,
                             std::vector<std::string> Settings::*>;
  using Names = std::initializer_list<std::string_view>;

  std::string_view name;
  Field field;
  std::string_view placeholder;
  std::string_view group;  ///< Its heading in `--help`.
  std::string_view help;
  Names choices;  ///< Those of `--backend` are the descriptors': see `backends::choices_of`.
  int most = 0;   ///< For a number; the least is 1.
  Role role = Role::workload;

  std::initializer_list<Use> not_for;
  std::optional<Capability> needs;
  Names tasks;      ///< Empty for any.
  Names rivals;     ///< The options that it stands in for, and so replaces where they are only inherited.
  Names describes;  ///< The files that it is about. Without any of them, a suite's default for it lapses.

  std::string_view aspect;  ///< What makes two runs not comparable where it differs, as `--accept` names that.
  std::initializer_list<Trait> traits;

  template <class Value>
  [[nodiscard]] bool holds() const {
    return std::holds_alternative<Value Settings::*>(field);
  }
  [[nodiscard]] bool is_list() const { return holds<std::vector<std::string>>(); }
  [[nodiscard]] bool has(Trait trait) const { return std::ranges::count(traits, trait) > 0; }
  [[nodiscard]] bool is_for(Use use) const {
    return use == Use::suite ? role == Role::effort : std::ranges::count(not_for, use) == 0;
  }
};

/// In the order of `--help` and of a matrix's axes.
[[nodiscard]] std::span<const Option> options();

/// Throws `Fault::input`.
[[nodiscard]] const Option& option_named(std::string_view name);

/// Whether it differs from its default.
[[nodiscard]] bool is_set(const Settings& settings, const Option& option);

/// The first option that is set and isn't for this use, or null.
[[nodiscard]] const Option* first_not_for(const Settings& settings, Use use);

/// Back to its default, as if it had never been given.
void reset(Settings& settings, std::string_view name);

/// Sets an option from what a user typed; a list grows by one. Throws `Fault::input`.
void assign(Settings& settings, std::string_view name, std::string_view value);

/// Throws `Fault::input` unless `value` is one of `choices`.
void check_choice(std::string_view name, std::string_view value, std::span<const std::string_view> choices);

}  // namespace wisdom::settings
