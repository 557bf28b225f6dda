#pragma once

#include <cstdint>
#include <vector>

#include "wisdom/engines/tasks/network.hpp"
#include "wisdom/engines/tasks/text_setup.hpp"

namespace wisdom::engines {

/// The start, and a separator after the slots and after the description.
inline constexpr std::size_t kSpecialTokensAroundSlots = 3;

/// A reverse dictionary's candidates as tokens.
struct CandidateTable {
  std::size_t slots = 0;
  std::vector<std::int64_t> ids;  ///< [candidates, slots]: each one's ids, then masks. Generated ones come last.
};

/// The slots that the checkpoint or the settings give. Zero where the candidates are to decide.
[[nodiscard]] std::size_t choose_slots(const TextSetup& setup, const Training& training);

/// Refuses a candidate that doesn't fit, and adds what users should know to `info`.
[[nodiscard]] CandidateTable tokenize_candidates(const TextSetup& setup, std::size_t slots, protocol::ModelInfo& info);

}  // namespace wisdom::engines
