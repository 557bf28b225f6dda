#pragma once

#include <span>
#include <string>
#include <vector>

#include "wisdom/record/run.hpp"
#include "wisdom/settings/options.hpp"

/// How two cases differ in anything but their times.
namespace wisdom::compare {

/// A difference that makes times incomparable, unless it is meant.
struct Mismatch {
  std::string_view aspect;
  std::string text;
  bool under_test = false;  ///< One of the `--vs` keys causes it.
};

/// What `--accept` takes.
[[nodiscard]] std::span<const std::string_view> aspect_names();

/// The same text for cases that have no mismatch.
[[nodiscard]] std::string conditions_of(const record::Case& result);

[[nodiscard]] std::vector<Mismatch> find_mismatches(const record::Case& before, const record::Case& after,
                                                    std::span<const std::string> tested_keys);

[[nodiscard]] std::multiset<std::string> identities(const record::Case& result, std::string_view role);

/// The workload settings, less those left out and those that only say where in a file the texts are.
[[nodiscard]] Json settings_but(const record::Case& result, bool (*left_out)(const settings::Option&));

/// The differences that are worth a note: settings, packages, code, model files and environment.
[[nodiscard]] std::vector<std::string> other_differences(const record::Case& before, const record::Case& after);

/// Why a baseline's answers were wrong, so that other ones are no regression.
struct Correction {
  std::string note;
  bool other_work = false;  ///< Its times were of other work too.
};

[[nodiscard]] std::optional<Correction> correction_since(const record::Case& before, const record::Case& after);

/// Whether weights and settings are the same, so that the answers must be.
[[nodiscard]] bool expects_same_answers(const record::Case& before, const record::Case& after);

}  // namespace wisdom::compare
