#include "ways.hpp"

#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/graph/format.hpp"
#include "wisdom/paired/ab.hpp"
#include "wisdom/record/credentials.hpp"

namespace wisdom::tune {
namespace {

/// A comma may also be part of a command, a variable's value or a file's name.
std::vector<std::string> values_in(const settings::Option& option, const std::string& list) {
  std::vector<std::string> values;
  std::istringstream stream(list + ',');
  for (std::string value; getline(stream, value, ',');) values.push_back(value);
  const auto is_variable = [](const std::string& value) { return value.find('=') != std::string::npos; };
  std::error_code ignored;
  const bool is_one = option.has(settings::Trait::may_hold_secret)
                          ? !option.is_list() || !std::ranges::all_of(values, is_variable)
                          : fs::exists(list, ignored);
  return is_one ? std::vector{list} : values;
}

void check_key(const settings::Option& option, const std::string& text) {
  const bool other_work = !option.aspect.empty() && option.aspect != "threads" && option.aspect != "device";
  if (option.role == settings::Role::workload && !other_work && option.name != "references") return;
  throw bad_value("--try", text,
                  fmt::format("All contenders must do the same work: give --{} to tune itself.", option.name));
}

Way way_with(const std::string& text) { return {record::without_credentials(text), {text}}; }

}  // namespace

Settings settings_of(const Way& way, const Settings& baseline) {
  std::array sides{baseline, paired::vary(baseline, way.vs).settings};
  backends::drop_inapplicable(sides);
  return std::move(sides[1]);
}

std::vector<Way> parse_tries(const Settings& baseline, std::span<const std::string> texts) {
  std::vector<Way> ways;
  for (const auto& text : texts) {
    const auto equals = text.find('=');
    if (equals == std::string::npos)
      throw bad_value("--try", text, "Give a flag's name and its values, such as threads=1,2 or script=fast.py.");
    if (const auto key = text.substr(0, equals); key != lower(key))
      throw bad_value("--try", text, "Give a flag's name first. For a variable, that is env, as in env=MODE=fast.");
    const auto& option = settings::option_named(text.substr(0, equals).substr(text.starts_with("--") ? 2 : 0));
    check_key(option, text);
    for (const auto& value : values_in(option, text.substr(equals + 1))) {
      Way way{.vs = {fmt::format("{}={}", option.name, value)}};
      backends::check_settings(settings_of(way, baseline));
      if (std::error_code absent; option.name == "script" && !value.empty() && !fs::exists(value, absent))
        throw bad_value("--try", text, fmt::format("There is no file {}.", value));
      way = way_with(way.vs.front());  // Now that any secret in it is known.
      if (std::ranges::count(ways, way.name, &Way::name) == 0) ways.push_back(std::move(way));
    }
  }
  return ways;
}

Way fitted_to(const Settings& baseline, Way way) {
  const auto other = backends::backend_of(settings_of(way, baseline));
  if (baseline.precision == "stored" && other.runs_own_code() && !backends::backend_of(baseline).runs_own_code())
    way.vs.emplace_back("precision=");
  return way;
}

std::vector<std::string> doubts_on(std::span<const Way> tries) {
  std::vector<std::string> warnings;
  for (const auto& way : tries) {
    if (!way.name.starts_with("env=") || way.name.find(',') == std::string::npos) continue;
    warnings.push_back(
        fmt::format("--try {} is one value with a comma. To try several, name the variable each time, "
                    "as in env=A=1,A=2.",
                    way.name));
  }
  return warnings;
}

std::vector<Way> ways_without_conversion(const record::Case& baseline) {
  const auto& settings = baseline.settings;
  const auto own = backends::backend_of(settings);
  std::vector<Way> ways;
  if (own.is_served() || own.runs_own_code() || own.is_native()) return ways;
  const bool on_gpu = settings.device != "cpu";
  const auto present = settings.precision == "stored" ? baseline.model.info.precision : settings.precision;
  for (const char* precision : {"fp32", on_gpu ? "fp16" : "int8", "bf16"}) {
    const bool is_slow = precision == std::string_view("bf16") && !on_gpu && !processor_has_bf16();
    if (present != precision && !is_slow) ways.push_back(way_with(fmt::format("precision={}", precision)));
  }
  for (const auto& other : backends::all()) {
    if (own.reads(graph::kOnnx) && other.reads(graph::kOnnx) && other.name != own.name)
      ways.push_back(way_with(fmt::format("backend={}", other.name)));
  }
  return ways;
}

std::optional<Way> native_way(const record::Case& baseline) {
  const auto own = backends::backend_of(baseline.settings);
  if (own.is_native() || !own.reads(backends::kWeights) || baseline.medium) return std::nullopt;
  return Way{"native engine", {fmt::format("backend={}", backends::native().name)}};
}

std::vector<int> fewer_threads(const record::Case& result) {
  const auto& settings = result.settings;
  const int most = settings.serve || settings.url || settings.device != "cpu" ? 1 : settings.threads.value_or(1);
  return most >= 4 ? std::vector{most / 2, 1} : most > 1 ? std::vector{1} : std::vector<int>();
}

std::optional<std::string> changes_to_deploy(const Way& winner, const Settings& settings) {
  if (winner.folder) return std::nullopt;
  const auto backend = backends::backend_of(settings);
  std::vector<std::string> steps;
  for (const auto& text : winner.vs) {
    const auto key = text.substr(0, text.find('='));
    const auto value = text.substr(key.size() + 1);
    if (text == "precision=") continue;
    if (value.empty()) {
      steps.push_back(fmt::format("do without what --{} names", key));
    } else if (key == "threads" && backend.runs_own_code()) {
      steps.push_back(fmt::format("start it with {} set to {}", fmt::join(backends::kThreadVariables, ", "), value));
    } else if (key == "threads") {
      steps.push_back("give the runtime " + counted(static_cast<std::size_t>(*settings.threads), "thread"));
    } else if (key == "env") {
      steps.push_back(fmt::format("start it with {} in its environment", value));
    } else if (key != "script") {
      steps.push_back(fmt::format("switch to the {} {}", key, value));
    }
  }
  if (steps.empty()) return std::nullopt;
  return record::without_credentials(fmt::format("{}: {}.",
                                                 settings.script ? "best/model.py alone does not have this gain"
                                                                 : "This takes no new code, so there is no model.py",
                                                 fmt::join(steps, ", and ")));
}

bool processor_has_bf16() {
  const auto features = system::processor_features();
  return features.contains("avx512_bf16") || features.contains("amx_bf16");
}

}  // namespace wisdom::tune
