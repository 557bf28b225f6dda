#pragma once

#include <map>
#include <string>

#include "wisdom/engines/tasks/config_file.hpp"
#include "wisdom/engines/tasks/ranking.hpp"

namespace wisdom::engines {

/// A classifier's classes, as its config describes them.
class Labels {
 public:
  explicit Labels(const ConfigFile& config);

  [[nodiscard]] const Dimension& count() const { return count_; }
  [[nodiscard]] std::string name(std::size_t index) const;
  /// From logits to scores, as transformers' pipeline does it.
  [[nodiscard]] Scoring scoring() const { return scoring_; }

 private:
  std::map<std::string, std::string> names_;
  Dimension count_;
  Scoring scoring_ = Scoring::softmax;
};

}  // namespace wisdom::engines
