#pragma once

#include "wisdom/report/document.hpp"
#include "wisdom/suite/executors.hpp"

/// What goes to stderr while cases are measured.
namespace wisdom::cli {

[[nodiscard]] hub::Progress console_progress();
inline constexpr std::size_t kSentencesOnScreen = 20;

[[nodiscard]] runner::Observer console_observer();

/// Adds a line for each case that ends, if there are several. On a terminal, only for one that fails.
[[nodiscard]] suite::Watcher console_watcher(std::span<const suite::Planned> cases);

[[nodiscard]] report::Document warnings_view(std::span<const std::string> warnings);
void tell_warnings(std::span<const std::string> warnings);

}  // namespace wisdom::cli
