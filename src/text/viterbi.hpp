#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "piece.hpp"
#include "refusals.hpp"
#include "unicode.hpp"
#include "vocabulary.hpp"

namespace wisdom::text {

/// How far below the worst piece an unknown character scores.
inline constexpr int kUnknownPenalty = 10;

/// Every start of a piece is looked up at every character, so this bounds the work for each.
inline void check_piece_lengths(const Vocabulary& vocabulary) {
  constexpr std::size_t kMaxPieceBytes = 256;
  if (vocabulary.longest_bytes() <= kMaxPieceBytes) return;
  throw damaged(vocabulary.source(), fmt::format("a piece is over the limit of {} bytes", kMaxPieceBytes));
}

/// The split of `text` with the highest sum of scores, which are indexed by id. Rounding decides between splits that
/// would tie, so `Score` is the type that the library in question adds in.
template <class Score>
[[nodiscard]] std::vector<Piece> best_split(std::string_view text, const Vocabulary& vocabulary,
                                            const std::vector<Score>& scores, std::int32_t unknown,
                                            Score unknown_score) {
  struct Path {
    Score score = 0;
    std::uint32_t last_size = 0;  // 0 until some path ends here.
    std::int32_t last_id = 0;
  };
  std::vector<Path> best(text.size() + 1);
  for (std::size_t at = 0; at < text.size();) {
    const auto start = at;
    const auto offer = [&](std::size_t size, std::int32_t id, Score score) {
      const Score sum = best[start].score + score;
      auto& path = best[start + size];
      if (path.last_size == 0 || sum > path.score) path = {sum, static_cast<std::uint32_t>(size), id};
    };
    const auto character = next_character(text, at);
    bool known = false;
    vocabulary.for_each_prefix(text.substr(start), [&](std::size_t size, std::int32_t id) {
      offer(size, id, scores[static_cast<std::size_t>(id)]);
      known = known || size == character.size();
    });
    if (!known) offer(character.size(), unknown, unknown_score);
  }

  std::vector<Piece> pieces;
  for (auto end = text.size(); end > 0; end -= best[end].last_size) {
    pieces.push_back({text.substr(end - best[end].last_size, best[end].last_size), best[end].last_id});
  }
  std::ranges::reverse(pieces);
  return pieces;
}

}  // namespace wisdom::text
