#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "wisdom/report/document.hpp"

namespace wisdom::cli {

/// To stdout, as it is but for credentials. It never throws, so that results are saved whatever happens to it.
void print(std::string_view text);
/// Throws if something could not be printed. A reader that has gone away is no error.
void check_stdout();
/// To stdout.
void show(const report::Document& document);
/// To stderr.
void tell(const report::Document& document);
/// To stderr, with hub models named as the user wrote them.
void tell_error(const std::exception& error);

/// The columns that help may fill.
[[nodiscard]] std::size_t help_width();

/// What is going on, on stderr. A terminal keeps only the latest line, and none once something else is printed. There
/// it follows a bar, which is filled to `share` if that is known.
void show_activity(const std::string& activity, std::optional<double> share = std::nullopt);
/// Whether those lines replace each other.
[[nodiscard]] bool has_live_progress();
/// A log gets one line for a large file, and none for a small one.
void show_download(const std::string& file, std::uint64_t done_bytes, std::uint64_t total_bytes);

}  // namespace wisdom::cli
