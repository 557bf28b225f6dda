#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/report/exports.hpp"
#include "wisdom/report/render/terminal.hpp"
#include "wisdom/report/views/comparison_view.hpp"

namespace wisdom::report {
namespace {

using compare::Verdict;

std::string xml_text(std::string_view text) {
  std::string xml;
  for (const char letter : printable_lines(text)) {
    const bool special = std::string_view("<>&\"").find(letter) != std::string_view::npos;
    xml += special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return xml;
}

std::string_view element_for(const compare::CaseComparison& comparison, bool strict) {
  if (comparison.verdict == Verdict::regression) return "failure";
  if (comparison.verdict == Verdict::not_comparable || comparison.failed) return "error";
  if (comparison.verdict == Verdict::inconclusive) return strict ? "failure" : "skipped";
  return "";
}

}  // namespace

std::string to_junit(const compare::Comparison& comparison, bool strict) {
  std::map<std::string_view, int> counts;
  std::string tests;
  for (const auto& one : comparison.cases) {
    const auto element = element_for(one, strict);
    ++counts[element];
    tests += fmt::format("    <testcase classname=\"wisdom-bench\" name=\"{}\">\n", xml_text(one.id));
    if (!element.empty())
      tests += fmt::format("      <{} message=\"{}\"/>\n", element,
                           xml_text(fmt::format("{}", fmt::join(one.reasons, "; "))));
    const compare::Comparison alone{one.verdict, {one}, {}, comparison.before, comparison.after};
    auto document = comparison_view(alone, 1);
    append(document, comparison_warnings(alone, 1));
    const auto text = to_terminal(document, Colour::off);
    tests += fmt::format("      <system-out>{}</system-out>\n    </testcase>\n", xml_text(text));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"wisdom-bench\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}  "
      "</testsuite>\n</testsuites>\n",
      comparison.cases.size(), counts["failure"], counts["error"], counts["skipped"], tests);
}

}  // namespace wisdom::report
