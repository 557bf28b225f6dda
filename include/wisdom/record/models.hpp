#pragma once

#include <string>
#include <vector>

#include "wisdom/record/run.hpp"

namespace wisdom::record {

struct ModelCases {
  std::string model;
  std::string folder;  ///< Its name under `models/`, which no other model of the run has in any letter case.
  std::vector<const Case*> cases;
};

/// In the order of their first cases.
[[nodiscard]] std::vector<ModelCases> by_model(const Run& run);

/// A folder's name for a model: the last part of its name or path, without what a shell or another system trips over.
[[nodiscard]] std::string folder_name(std::string_view model);

}  // namespace wisdom::record
