#include "wisdom/suite/plan.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "matrix.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/core/unicode.hpp"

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
  for (const auto& [key, value] : given.items()) labels[key] = value.is_number() ? value.dump() : *text_at(given, key);
  return labels;
}

std::vector<Json> patterns_of(const Json& object) {
  const auto given = object.value("exclude", Json::array());
  const auto patterns = given.is_array() ? given.get<std::vector<Json>>() : std::vector<Json>(1, given);
  for (const auto& pattern : patterns) {
    check_keys(pattern, {}, protocol::options());
    if (pattern.empty()) throw Error(Fault::input, "an empty \"exclude\" would exclude every case", "Remove it.");
  }
  return patterns;
}

/// Flags give every value as a text.
Json spelt_as_suite(Json combination, const protocol::Settings& settings) {
  const Json typed = settings;
  for (const auto& [key, value] : combination.items()) {
    if (key != "timeout") value = typed.at(key);
  }
  return combination;
}

class Planner {
 public:
  Planner(const Json& suite, fs::path directory, Json overrides)
      : directory_(std::move(directory)),
        overrides_(std::move(overrides)),
        defaults_(suite.value("defaults", Json::object())),
        patterns_(patterns_of(suite)) {
    check_keys(defaults_, kEntryKeys, protocol::options());
  }

  void add(const Json& written) {
    check_keys(written, kEntryKeys, protocol::options());
    const auto entry = with_defaults(overrides_, with_defaults(written, defaults_));
    auto patterns = patterns_of(entry);
    patterns.insert(patterns.end(), patterns_.begin(), patterns_.end());
    for (const auto& pattern : patterns) used_.emplace(pattern, false);
    const InDirectory inside(directory_ / text_at(entry, "directory").value_or("."));

    const auto all = combinations(entry, kMostCases - expanded_);
    expanded_ += all.size();
    for (const auto& combination : all) {
      const auto settings = read_combination(combination);
      bool excluded = false;
      for (const auto& pattern : patterns) {
        if (matches(settings, pattern)) excluded = used_[pattern] = true;
      }
      if (!excluded) add_case(entry, combination, settings);
    }
  }

  Plan finish() {
    if (plan_.cases.empty()) throw Error(Fault::input, "it has no case to run", R"(Add to "cases", or exclude less.)");
    for (const auto& [pattern, used] : used_) {
      if (!used) plan_.warnings.push_back(fmt::format("The exclusion {} matches no case.", dump_json(pattern)));
    }
    return std::move(plan_);
  }

 private:
  void add_case(const Json& entry, const Json& combination, const protocol::Settings& settings) {
    auto job = runner::make_job(settings);
    if (const auto name = text_at(entry, "name")) {
      const bool several = entry.contains("model") && entry["model"].is_array() && entry["model"].size() > 1;
      job.id.replace(0, subject(settings).size(), several ? fmt::format("{} model={}", *name, *settings.model) : *name);
    }
    job.id = text_at(entry, "id").value_or(job.id);
    if (!ids_.insert(job.id).second) {
      throw Error(
          Fault::input, fmt::format("two cases have the id \"{}\"", job.id),
          "Remove one, or in a suite give it a \"name\". Processes, repeats and timeouts are no part of an id.");
    }
    // Cases with the same inputs share one copy of them.
    const auto& workload = *job.workload;
    const auto inputs =
        digest(std::array{dump_json(workload.inputs), digest(workload.candidates), digest(workload.warnings)});
    job.workload = workloads_.emplace(inputs, job.workload).first->second;
    const auto asked = dump_json({workload_of(settings), settings.processes, settings.repeats.value_or(0)});
    plan_.cases.push_back(
        {std::move(job),
         labels_of(entry),
         text_at(entry, "expect_failure"),
         {spelt_as_suite(combination, settings), fs::current_path(), digest(std::array{asked, inputs})}});
  }

  fs::path directory_;
  Json overrides_, defaults_;
  std::vector<Json> patterns_;
  std::map<Json, bool> used_;
  std::size_t expanded_ = 0;
  std::set<std::string> ids_;
  std::map<std::string, std::shared_ptr<const inputs::Workload>> workloads_;
  Plan plan_;
};

}  // namespace

void Planned::mark(record::Case& result) const {
  result.labels = labels;
  result.expect_failure = expect_failure;
  result.source = source;
  result.settings.budget = job.settings.budget;
}

Plan make_plan(const Json& suite, const fs::path& directory, std::string_view name, const Json& overrides) {
  std::string place;
  try {
    if (suite.is_object() && suite.value("format", Json(kFormat)) != kFormat) {
      throw Error(Fault::input,
                  fmt::format("it is in format {}, and this version reads {}", dump_json(suite["format"]), kFormat),
                  "Upgrade wisdom-bench.");
    }
    check_keys(suite, kSuiteKeys, {});
    const auto entries = suite.value("cases", Json::array());
    if (!entries.is_array()) throw Error(Fault::input, "\"cases\" must be a list", "Put [ and ] around it.");
    Planner planner(suite, fs::absolute(directory), overrides);
    for (std::size_t number = 0; const auto& entry : entries) {
      place = fmt::format(", in entry {} of \"cases\"", ++number);
      planner.add(entry);
    }
    place.clear();
    return planner.finish();
  } catch (const Error& error) {
    if (name.empty()) throw;
    throw Error(Fault::input, fmt::format("cannot use the suite {}{}", name, place), error.what());
  }
}

Plan read_plan(const fs::path& file, const Json& overrides) {
  const auto suite = parse_typed_json(read_file(file, Fault::input, 100'000'000), file.string(), Fault::input);
  return make_plan(suite, fs::is_regular_file(file) ? fs::absolute(file).parent_path() : ".", file.string(), overrides);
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

InDirectory::InDirectory(const fs::path& directory) {
  std::error_code error;
  fs::current_path(directory, error);
  if (error)
    throw Error(Fault::input, fmt::format("cannot enter the directory {}", directory.string()), error.message());
}

InDirectory::~InDirectory() {
  std::error_code ignored;
  fs::current_path(before_, ignored);
}

}  // namespace wisdom::suite
