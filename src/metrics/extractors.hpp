#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "wisdom/record/run.hpp"

/// How the table's rows take their values from one process of a case, or from the whole case. Times are in nanoseconds.
namespace wisdom::metrics {

/// A member that the process holds as it is.
template <auto Member>
[[nodiscard]] std::optional<double> stored(const record::Case& result, std::size_t process) {
  const auto& value = result.processes[process].*Member;
  if (!value) return std::nullopt;
  if constexpr (std::is_same_v<decltype(*value), const Duration&>) {
    return static_cast<double>(value->count());
  } else {
    return static_cast<double>(*value);
  }
}

/// Of those from `first` to `last` that the engine has.
[[nodiscard]] std::optional<double> stage_sum(const record::Case& result, std::size_t process, protocol::Stage first,
                                              protocol::Stage last);
[[nodiscard]] std::optional<double> load_time(const record::Case& result, std::size_t process);
[[nodiscard]] std::optional<double> first_answer_time(const record::Case& result, std::size_t process);

/// The geometric mean of the sentences' medians.
[[nodiscard]] std::optional<double> sentence_latency(const record::Case& result, std::size_t process);
/// Likewise, of their first calls.
[[nodiscard]] std::optional<double> first_call_latency(const record::Case& result, std::size_t process);
/// For one of `kGenerationNames`, likewise over the sentences that have it.
[[nodiscard]] std::optional<double> generation_time(const record::Case& result, std::size_t process,
                                                    std::string_view name);
[[nodiscard]] std::optional<double> longest_gap(const record::Case& result, std::size_t process);
[[nodiscard]] std::optional<double> mean_token_time(const record::Case& result, std::size_t process);
[[nodiscard]] std::optional<double> tokens_per_second(const record::Case& result, std::size_t process);

[[nodiscard]] std::optional<double> prompt_tokens_per_second(const record::Case& result, std::size_t process);
[[nodiscard]] std::optional<double> later_tokens_per_second(const record::Case& result, std::size_t process);
[[nodiscard]] std::optional<double> real_time_factor(const record::Case& result, std::size_t process);
[[nodiscard]] std::optional<double> inverse_of(std::optional<double> value);
[[nodiscard]] std::optional<double> mean_output_tokens(const record::Case& result);
[[nodiscard]] std::optional<double> inputs_per_second(const record::Case& result);
[[nodiscard]] std::optional<double> inputs_per_second(const record::Case& result, std::size_t process);

[[nodiscard]] std::optional<double> mean_of(std::span<const double> values);

}  // namespace wisdom::metrics
