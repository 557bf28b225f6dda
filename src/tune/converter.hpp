#pragma once

#include "wisdom/tune/tune.hpp"

namespace wisdom::tune {

/// What src/engines/python/convert.py can make.
struct Form {
  std::string name;
  std::string_view step, precision;
  std::string_view model_file;  ///< What `--model` names in its folder. Empty for a library's, which needs no export.
};

/// Makes folders that run the baseline's model by themselves.
class Converter {
 public:
  Converter(const record::Case& baseline, const inputs::Workload& workload, fs::path workshop,
            const runner::Observer& observer);

  /// The likeliest winners first.
  [[nodiscard]] std::vector<Form> forms() const;
  [[nodiscard]] std::string name_of(const Form& form) const;

  /// Throws an `Error` with the cause, and then leaves no file. It ends by `deadline`.
  [[nodiscard]] Way make(const Form& form, Clock::time_point deadline);

  /// Where the fp32 export is, if there is one.
  [[nodiscard]] std::optional<fs::path> kept_export() const;

 private:
  void need_export(Clock::time_point deadline);
  /// Returns the Python that did it, if that isn't the baseline's own.
  std::optional<std::string> run(const Form& form, const fs::path& folder, Clock::time_point deadline) const;

  const record::Case& baseline_;
  const runner::Observer& observer_;
  protocol::LoadRequest request_;
  fs::path workshop_, export_;
  std::optional<std::string> export_failure_;
};

/// A converted way on another number of threads, in a folder beside its own.
[[nodiscard]] Way with_threads(const Way& way, int threads);
[[nodiscard]] std::string name_with_threads(const Way& way, int threads);

}  // namespace wisdom::tune
