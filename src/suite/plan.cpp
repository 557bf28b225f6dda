#include "wisdom/suite/plan.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "matrix.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::suite {
namespace {

constexpr int kFormat = 1;
constexpr auto kSuiteKeys = std::to_array<std::string_view>({"$schema", "format", "defaults", "cases", "exclude"});
constexpr auto kEntryKeys =
    std::to_array<std::string_view>({"name", "id", "labels", "expect_failure", "exclude", "directory"});

std::optional<std::string> text_at(const Json& object, const std::string& key) {
  if (!object.contains(key)) return std::nullopt;
  if (object[key].is_string() && !trim(object[key].get_ref<const std::string&>()).empty()) return object[key];
  throw Error(Fault::input, fmt::format("\"{}\" must be a text", key),
              key == "expect_failure" ? "Give the reason." : "");
}

std::map<std::string, std::string> labels_of(const Json& entry) {
  std::map<std::string, std::string> labels;
  const auto given = entry.value("labels", Json::object());
  if (!given.is_object())
    throw Error(Fault::input, "\"labels\" must be an object", R"(For example: {"family": "bert"})");
  for (const auto& [key, value] : given.items())
    labels[key] = value.is_number() ? dump_json(value) : *text_at(given, key);
  return labels;
}

std::vector<Json> patterns_of(const Json& object) {
  const auto given = object.value("exclude", Json::array());
  const auto patterns = given.is_array() ? given.get<std::vector<Json>>() : std::vector<Json>(1, given);
  for (const auto& pattern : patterns) {
    check_keys(pattern, {}, settings::options());
    if (pattern.empty()) throw Error(Fault::input, "an empty \"exclude\" would exclude every case", "Remove it.");
  }
  return patterns;
}

/// The settings that remain in force, with numbers as numbers: flags give every value as a text.
Json spelt_as_suite(const Json& combination, const Settings& settings) {
  const Json typed = settings;
  auto spelt = Json::object();
  for (const auto& key : settings.given)
    spelt[key] = (settings::option_named(key).holds<std::optional<Duration>>() ? combination : typed).at(key);
  return spelt;
}

class Planner {
 public:
  Planner(fs::path directory, Json overrides) : directory_(std::move(directory)), overrides_(std::move(overrides)) {}

  /// The number of the entry that is being worked on, from 1.
  [[nodiscard]] std::optional<std::size_t> place() const { return place_; }

  Plan plan(const Json& suite) {
    const auto defaults = suite.value("defaults", Json::object());
    check_keys(defaults, kEntryKeys, settings::options());
    const auto patterns = patterns_of(suite);
    // Counted first, so that too many are refused before any is made.
    auto room = kMostCases;
    for (const auto& entry : suite.value("cases", Json::array())) {
      place_ = entries_.size() + 1;
      check_keys(entry, kEntryKeys, settings::options());
      room -=
          count_combinations(entries_.emplace_back(with_defaults(overrides_, with_defaults(entry, defaults))), room);
    }
    for (std::size_t at = 0; at < entries_.size(); ++at) {
      place_ = at + 1;
      expand(entries_[at], patterns);
    }
    backends::drop_inapplicable(settings_);
    for (std::size_t at = 0; at < settings_.size(); ++at) {
      const auto& [number, combination] = combinations_[at];
      place_ = number;
      add_case(entries_[number - 1], combination, settings_[at]);
    }
    place_.reset();
    if (plan_.cases.empty()) throw Error(Fault::input, "it has no case to run", R"(Add to "cases", or exclude less.)");
    for (const auto& [pattern, used] : used_) {
      if (!used) plan_.warnings.push_back(fmt::format("The exclusion {} matches no case.", dump_json(pattern)));
    }
    return std::move(plan_);
  }

 private:
  void expand(const Json& entry, std::vector<Json> patterns) {
    std::ranges::copy(patterns_of(entry), std::back_inserter(patterns));
    for (const auto& pattern : patterns) used_.emplace(pattern, false);
    const std::vector<Pattern> tests(patterns.begin(), patterns.end());
    for (auto& combination : combinations(entry)) {
      auto settings = read_combination(combination);
      const auto values = tests.empty() ? Json() : Json(settings);
      bool excluded = false;
      for (std::size_t at = 0; at < tests.size(); ++at) {
        if (tests[at].matches(values)) excluded = used_[patterns[at]] = true;
      }
      if (excluded) continue;
      settings_.push_back(std::move(settings));
      combinations_.emplace_back(*place_, std::move(combination));
    }
  }

  void add_case(const Json& entry, const Json& combination, const Settings& settings) {
    const InDirectory inside(directory_ / text_at(entry, "directory").value_or("."));
    auto job = runner::make_job(settings);
    if (const auto name = text_at(entry, "name")) {
      const bool several = entry.contains("model") && entry["model"].is_array() && entry["model"].size() > 1;
      job.id.replace(0, record::without_credentials(subject(settings)).size(),
                     several ? fmt::format("{} model={}", *name, *settings.model) : *name);
    }
    job.id = text_at(entry, "id").value_or(job.id);
    const auto spelt = spelt_as_suite(combination, settings);
    if (const auto [earlier, is_new] = ids_.try_emplace(job.id, plan_.cases.size()); !is_new) {
      // An axis that means nothing to this back end gives the same case once for each of its values.
      if (spelt.size() < combination.size() && spelt.get<JsonText>() == plan_.cases[earlier->second].source.settings)
        return;
      throw Error(
          Fault::input, fmt::format("two cases have the id \"{}\"", job.id),
          "Remove one, or in a suite give it a \"name\". Processes, repeats and timeouts are no part of an id.");
    }
    // Cases with the same inputs share one copy of them.
    const auto& workload = *job.workload;
    auto inputs = digest(std::array{dump_json(workload.inputs), digest(workload.candidates)});
    if (!workload.references.empty()) inputs += digest(workload.references);
    if (workload.body) inputs += digest(std::array{*workload.body});
    job.workload =
        workloads_.emplace(fmt::format("{} {} {}", inputs, digest(workload.warnings), workload.open), job.workload)
            .first->second;
    const auto asked = dump_json({workload_of(settings), settings.processes, settings.repeats.value_or(0)});
    const auto script =
        settings.script ? read_file(*settings.script, Fault::input) : backends::identify_worker(settings);
    plan_.cases.push_back({std::move(job),
                           labels_of(entry),
                           text_at(entry, "expect_failure"),
                           {spelt.get<JsonText>(), fs::current_path(), digest(std::array{asked, inputs, script})}});
  }

  fs::path directory_;
  Json overrides_;
  std::optional<std::size_t> place_;
  std::vector<Json> entries_;
  std::vector<Settings> settings_;
  std::vector<std::pair<std::size_t, Json>> combinations_;  ///< For each of those, with its entry's number.
  std::map<Json, bool> used_;
  std::map<std::string, std::size_t> ids_;
  std::map<std::string, std::shared_ptr<const inputs::Workload>> workloads_;
  Plan plan_;
};

/// `name` is for messages, and empty for a suite that flags gave.
Plan make_plan(const Json& suite, const fs::path& directory, std::string_view name, const Json& overrides) {
  Planner planner(fs::absolute(directory), overrides);
  try {
    if (suite.is_object() && suite.value("format", Json(kFormat)) != kFormat) {
      throw Error(Fault::input,
                  fmt::format("it is in format {}, and this version reads {}", dump_json(suite["format"]), kFormat),
                  "Upgrade wisdom-bench.");
    }
    check_keys(suite, kSuiteKeys, {});
    if (suite.contains("cases") && !suite["cases"].is_array())
      throw Error(Fault::input, "\"cases\" must be a list", "Put [ and ] around it.");
    return planner.plan(suite);
  } catch (const Error& error) {
    if (name.empty()) throw;
    const auto place = planner.place() ? fmt::format(", in entry {} of \"cases\"", *planner.place()) : "";
    throw Error(Fault::input, fmt::format("cannot use the suite {}{}", name, place), error.what());
  }
}

}  // namespace

void Planned::mark(record::Case& result) const {
  result.labels = labels;
  result.expect_failure = expect_failure;
  result.source = source;
  result.settings.budget = job.settings.budget;
}

Plan plan_flags(const FlagValues& flags) {
  return make_plan({{"cases", Json::array({Json(flags)})}}, ".", "", Json::object());
}

Plan read_plan(const fs::path& file, const FlagValues& overrides) {
  auto entry = Json::object();
  for (const auto& [name, values] : overrides)
    entry[name] = settings::option_named(name).is_list() ? Json(values) : Json(values.back());
  const auto suite = parse_typed_json(read_file(file, Fault::input, 100'000'000), file.string(), Fault::input);
  return make_plan(suite, fs::is_regular_file(file) ? fs::absolute(file).parent_path() : ".", file.string(), entry);
}

Json suite_of(std::span<const record::Case* const> cases) {
  Json suite{{"format", kFormat}, {"cases", Json::array()}};
  for (const auto* result : cases) {
    auto& entry = suite["cases"].emplace_back(result->source->settings);
    entry.update({{"id", result->id}, {"directory", result->source->directory}});
    put_if_present(entry, "labels", result->labels);
    put_if_present(entry, "expect_failure", result->expect_failure);
  }
  return suite;
}

}  // namespace wisdom::suite
