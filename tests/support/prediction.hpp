#pragma once

#include "wisdom/protocol/answer.hpp"

namespace wisdom::test {

/// An empty one where the answer has none of that kind, so that a check fails and doesn't crash.
template <class Kind>
Kind prediction(const protocol::Answer& answer) {
  const auto* found = answer.output.get<Kind>();
  return found == nullptr ? Kind() : *found;
}

}  // namespace wisdom::test
