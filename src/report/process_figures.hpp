#pragma once

#include <map>
#include <string>
#include <vector>

#include "wisdom/record/run.hpp"

namespace wisdom::report {

struct ProcessFigure {
  std::string name;
  std::map<std::size_t, double> ns;  ///< By the index of each process that has the figure.
};

/// Load, time to first answer, sentence latency, the stages and the times of generation, less those that no process
/// has.
[[nodiscard]] std::vector<ProcessFigure> process_figures(const record::Case& result);

}  // namespace wisdom::report
