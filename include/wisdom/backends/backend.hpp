#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "wisdom/hub/locate.hpp"
#include "wisdom/settings/options.hpp"

/// All that the front end knows of each back end. Nothing else compares a back end's name.
namespace wisdom::backends {

using settings::Capability;

enum class Launcher {
  program,  ///< `wisdom-worker-NAME`, beside the other workers.
  client,   ///< `wisdom-worker-server`, which starts any server, and talks to it.
  python,   ///< Our Python worker, which is given the name.
  command,  ///< The user's own, from `--worker`.
  chosen,   ///< That of the back end which `--backend auto` takes.
};

/// Among the formats of `graph::format_of`, weights that come without a program.
inline constexpr std::string_view kWeights;

struct Backend {
  std::string_view name;
  Launcher launcher = Launcher::program;
  std::initializer_list<std::string_view> formats;  ///< That it runs. None, if the user's own code reads the model.
  hub::Format files = hub::Format::torch;           ///< Which of a model's weights to look for.
  std::string_view extension;                       ///< A model whose name ends so needs no `--backend`.
  std::string_view marker;  ///< Without `--backend`, it is taken only for a folder that has this file.
  std::initializer_list<Capability> capabilities;
  std::initializer_list<std::string_view> packages;  ///< That its Python must have.

  [[nodiscard]] bool can(Capability capability) const { return std::ranges::count(capabilities, capability) > 0; }
  [[nodiscard]] bool reads(std::string_view format) const { return std::ranges::count(formats, format) > 0; }
  [[nodiscard]] bool runs_own_code() const { return std::empty(formats); }
  [[nodiscard]] bool runs_in_python() const { return launcher == Launcher::python; }
  [[nodiscard]] bool is_served() const { return launcher == Launcher::client; }
  /// Whether it is our own engine, which nobody deploys.
  [[nodiscard]] bool is_native() const;
};

/// Where several would do, advice names the first.
[[nodiscard]] std::span<const Backend> all();

[[nodiscard]] const Backend& native();
/// Whether the back end is ours to choose: under `--backend auto`, and for weights without `--backend`.
[[nodiscard]] bool is_open(const Settings& settings);

/// Those that may run the case, the preferred one first. Each takes the options that are set. There is at least one.
[[nodiscard]] std::vector<Backend> candidates(const Settings& settings);

/// What `candidates` chooses from, in its order.
[[nodiscard]] std::vector<Backend> choices_for_weights(const Settings& settings);
[[nodiscard]] const Backend& first_that_can(Capability capability);
[[nodiscard]] const Backend& first_that_reads(std::string_view format);

/// A name from a later version's record gives one that can do nothing.
[[nodiscard]] Backend named(std::string_view name);

/// The back end that is given, else the one that a flag or the model's name implies.
[[nodiscard]] Backend backend_of(const Settings& settings);

/// Whether the case's model is behind HTTP.
[[nodiscard]] bool is_served(const Settings& settings);

/// The values that an option takes, if they are few: for `--backend`, the names here.
[[nodiscard]] std::vector<std::string_view> choices_of(const settings::Option& option);

/// As `settings::assign`, and also refuses the name of no back end, and hides any secret in the value from now on.
void assign_checked(Settings& settings, std::string_view name, std::string_view value);

/// Throws `Fault::input` where settings contradict each other, or the back end or the task would ignore one.
void check_settings(const Settings& settings);

/// For cases that come from one command: a setting that some of their back ends take is removed from the others,
/// so that `--backend libtorch,transformers --python P` is no contradiction.
void drop_inapplicable(std::span<Settings> cases);

}  // namespace wisdom::backends
