#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "wisdom/engines/tasks/task.hpp"

namespace wisdom::engines {

using MakeTask = std::unique_ptr<Task>(const TextSetup& setup, Network& network);

struct TaskRow {
  std::string_view name;
  MakeTask* make = nullptr;
};

MakeTask make_embedding;
MakeTask make_classification;
MakeTask make_token_classification;
MakeTask make_fill_mask;
MakeTask make_reverse_dictionary;

inline constexpr auto kTaskTable = std::to_array<TaskRow>({
    {"embedding", make_embedding},
    {"classification", make_classification},
    {"token-classification", make_token_classification},
    {"fill-mask", make_fill_mask},
    {"reverse-dictionary", make_reverse_dictionary},
});

}  // namespace wisdom::engines
