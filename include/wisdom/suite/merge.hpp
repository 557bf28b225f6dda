#pragma once

#include <string>
#include <vector>

#include "wisdom/record/run.hpp"

namespace wisdom::suite {

struct NamedRun {
  std::string name;
  record::Run run;
};

struct Merged {
  std::vector<record::Case> cases;
  std::optional<record::Shard> shard;         ///< While some are missing.
  std::optional<std::string> missing_shards;  ///< A sentence that names them.
  std::optional<std::string> commit;          ///< If all runs have the same.
};

/// Each case keeps its machine. Of two with one id, a later try replaces one that failed or never ended. Throws
/// `Fault::input`, naming them, where one that is ok meets another result, or shards are of different suites.
[[nodiscard]] Merged merge(std::vector<NamedRun> runs);

}  // namespace wisdom::suite
