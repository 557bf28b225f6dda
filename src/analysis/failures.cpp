#include "wisdom/analysis/failures.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/analysis/names.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/models.hpp"

namespace wisdom::analysis {
namespace {

using record::Case;
using record::Status;
using Cases = std::vector<const Case*>;

/// The message's first two lines, which say what failed and why.
std::string reason_of(const Case& result) {
  const std::string_view message = result.failure->message;
  const auto first = message.substr(0, message.find('\n'));
  const auto rest = trim(message.substr(first.size()));
  // Advice is a sentence; a cause starts in lower case.
  const bool has_cause = !rest.empty() && std::isupper(static_cast<unsigned char>(rest.front())) == 0;
  return clip(fmt::format("{}: {}{}{}", outcome(result), first, has_cause ? ": " : "",
                          has_cause ? rest.substr(0, rest.find('\n')) : ""),
              300);
}

/// The settings that all of `failed` share and none of the model's ok cases has: one if one is enough, else together.
std::optional<std::string> telling_settings(const Cases& failed, const Cases& ok) {
  auto shared = workload_of(failed.front()->settings);
  for (const auto* result : failed) {
    const auto own = workload_of(result->settings);
    std::erase_if(shared,
                  [&](const auto& entry) { return !own.contains(entry.first) || own.at(entry.first) != entry.second; });
  }
  std::map<std::string, std::size_t> ok_without;
  for (const auto* result : ok) {
    const auto own = workload_of(result->settings);
    bool differs = false;
    for (const auto& [name, value] : shared) {
      if (own.contains(name) && own.at(name) == value) continue;
      differs = true;
      ++ok_without[fmt::format("{}={}", name, value)];
    }
    if (!differs) return std::nullopt;
  }
  std::vector<std::string> together;
  for (const auto& [setting, count] : ok_without) {
    if (count == ok.size()) return setting;
    together.push_back(setting);
  }
  return fmt::format("{}", fmt::join(together, " with "));
}

void diagnose(FailureGroup& group, const Cases& ended) {
  Cases ok;
  std::ranges::copy_if(ended, std::back_inserter(ok), [](const Case* result) { return !result->failure; });
  const auto& first = *group.cases.front();
  const auto telling = ok.empty() ? std::nullopt : telling_settings(group.cases, ok);
  const bool by_chance = first.status == Status::timeout || first.failure->signal == "SIGKILL";
  const bool lone = group.cases.size() == 1 && first.attempts.empty();
  group.pattern = ended.size() == 1                    ? "in its only setting"
                  : group.cases.size() == ended.size() ? "in every setting"
                  : telling && !(by_chance && lone)
                      ? "only at " + *telling
                      : fmt::format("in {} of {} settings", group.cases.size(), ended.size());
  if (group.expected) {
    group.advice = "Expected: " + *first.expect_failure;
  } else if (by_chance && lone) {
    group.advice = "Once may be the machine: run it again.";
  } else if (first.status == Status::timeout) {
    group.advice = "More than once: raise --timeout, or look at the model.";
  } else if (first.status == Status::out_of_memory) {
    group.advice = "It needs more memory, or a smaller batch.";
  } else if (first.status == Status::unsupported) {
    // The error's own way out is its last line.
    const std::string_view message = first.failure->message;
    const auto last = trim(message.substr(std::min(message.rfind('\n'), message.size())));
    group.advice = !last.empty() && !reason_of(first).ends_with(last) ? last : "Choose another back end or setting.";
  } else {
    group.advice = "Look at the model: running it again is unlikely to help.";
  }
}

}  // namespace

std::vector<FailureGroup> group_failures(const record::Run& run) {
  std::vector<FailureGroup> groups;
  std::map<std::string, FailureGroup> unfinished;
  for (auto& [model, folder, cases] : by_model(run)) {
    std::map<std::pair<std::string, std::optional<std::string>>, Cases> alike;
    for (const auto* result : cases) {
      if (never_ended(*result)) {
        auto& group = unfinished[reason_of(*result)];
        group.model = group.cases.empty() || group.model == model ? model : "";
        group.cases.push_back(result);
      } else if (result->failure) {
        alike[{reason_of(*result), result->expect_failure}].push_back(result);
      }
    }
    std::erase_if(cases, [](const Case* result) { return never_ended(*result); });
    for (auto& [key, members] : alike) {
      diagnose(
          groups.emplace_back(FailureGroup{
              .model = model, .cause = key.first, .expected = key.second.has_value(), .cases = std::move(members)}),
          cases);
    }
  }
  for (auto& [cause, group] : unfinished) {
    groups.push_back({group.model, cause, "in " + counted(group.cases.size(), "case"),
                      "Nothing is known against these: run them.", false, std::move(group.cases)});
  }
  std::ranges::stable_sort(groups, {}, [](const FailureGroup& group) { return std::tie(group.expected, group.cause); });
  return groups;
}

std::vector<const Case*> unexpected_passes(const record::Run& run) {
  Cases cases;
  for (const auto& result : run.cases) {
    if (result.expect_failure && !result.failure) cases.push_back(&result);
  }
  return cases;
}

std::string unexpected_pass_text(std::string_view name, const Case& result) {
  return fmt::format("{} is ok now: remove its expect_failure ({}).", name, *result.expect_failure);
}

}  // namespace wisdom::analysis
