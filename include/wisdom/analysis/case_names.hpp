#pragma once

#include <map>
#include <string>
#include <vector>

namespace wisdom::analysis {

/// Names cases by what sets them apart from each other: "onnxruntime int8, 2 threads". Records and exports keep the
/// ids.
class CaseNames {
 public:
  explicit CaseNames(const std::vector<std::string>& ids);

  /// Of anything that has an `id`, or that `id_of` finds one in.
  [[nodiscard]] static CaseNames of(const auto& cases, const auto& id_of) {
    std::vector<std::string> ids;
    ids.reserve(cases.size());
    for (const auto& one : cases) ids.push_back(id_of(one));
    return CaseNames(ids);
  }
  [[nodiscard]] static CaseNames of(const auto& cases) {
    return of(cases, [](const auto& one) { return one.id; });
  }

  /// An id that it wasn't given stays as it is.
  [[nodiscard]] std::string operator()(const std::string& id) const;

 private:
  std::map<std::string, std::string> names_;
};

}  // namespace wisdom::analysis
