#include "outcome.hpp"

#include "console.hpp"
#include "wisdom/core/error.hpp"

namespace wisdom::cli {

Exit finish(const Outcome& outcome) {
  const auto show_text = outcome.print ? tell : show;
  show_text(outcome.figures);
  tell(outcome.troubles);
  try {
    (outcome.figures_alone ? tell : show_text)(outcome.save());
  } catch (const Error&) {
    if (outcome.print) outcome.print();
    throw;
  }
  if (outcome.print) outcome.print();
  return outcome.code;
}

}  // namespace wisdom::cli
