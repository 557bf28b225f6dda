#pragma once

#include "wisdom/bisect/search.hpp"

namespace wisdom::bisect {

/// What a search has measured, kept in our cache until it ends, so that the same command can go on from there.
class Journal {
 public:
  /// `identity` is all that decides what is measured.
  explicit Journal(std::span<const std::string> identity);

  [[nodiscard]] std::size_t size() const { return trials_.size(); }
  /// The key of the figure in which the ends differ.
  [[nodiscard]] const std::string& figure() const { return figure_; }
  /// Null if it is still to be measured.
  [[nodiscard]] const stats::Values* find(const Trial& trial) const;

  void keep(const Trial& trial, std::string_view figure, const stats::Values& log_ratios);
  void remove() const;

 private:
  fs::path file_;
  std::string figure_;
  std::map<Trial, stats::Values> trials_;
};

}  // namespace wisdom::bisect
