#pragma once

#include "wisdom/suite/plan.hpp"

namespace wisdom::suite {

inline constexpr int kMostShards = 100'000;

/// Keeps the models of shard "I/N", dealt out in turn. It may keep none. Throws `Fault::input`.
record::Shard keep_shard(std::vector<Planned>& cases, std::string_view text);

/// Keeps the cases that pass the filters: "KEY=VALUE" for a setting or label, else a part of the id. Filters with one
/// key are alternatives. Throws `Fault::input` if none passes.
void keep_only(std::vector<Planned>& cases, std::span<const std::string> filters);

/// For each case, the number of its model, from 0 in the order of their first cases.
[[nodiscard]] std::vector<std::size_t> number_models(std::span<const Planned> cases);

}  // namespace wisdom::suite
