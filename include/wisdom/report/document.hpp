#pragma once

#include <string>
#include <variant>
#include <vector>

#include "wisdom/report/table.hpp"

/// What to show, apart from how. Every string is plain text, and each renderer escapes it.
namespace wisdom::report {

struct Heading {
  std::string text;
};

using Document = std::vector<std::variant<Heading, Paragraph, Table>>;

inline void append(Document& document, const Document& more) {
  document.insert(document.end(), more.begin(), more.end());
}

}  // namespace wisdom::report
