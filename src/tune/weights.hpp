#pragma once

#include "entrant.hpp"

namespace wisdom::tune {

/// Of its folder, else of the model's files. Empty where those are not known.
[[nodiscard]] std::optional<std::uint64_t> disk_bytes(const Entrant& entrant);

/// In bytes a second, at which the weights of this ok case are read from where `--cache` leaves them.
[[nodiscard]] std::optional<double> read_rate(const record::Case& result);

}  // namespace wisdom::tune
