#include "merging.hpp"

#include <queue>

namespace wisdom::text {
namespace {

struct Candidate {
  Merge merge;
  std::size_t left = 0;
  std::size_t size = 0;  ///< Of both texts. Pieces only grow, so any other size shows that one has been merged since.

  bool operator>(const Candidate& other) const {
    return merge.rank != other.merge.rank ? merge.rank > other.merge.rank : left > other.left;
  }
};

struct Neighbours {
  std::size_t before = 0, after = 0;
};

}  // namespace

void merge_pieces(std::vector<Piece>& pieces, const FindMerge& find) {
  const auto count = pieces.size();  // No piece has this position, nor the one before 0.
  if (count < 2) return;
  std::vector<Neighbours> links(count);
  std::vector<Candidate> room;
  room.reserve(count);
  std::priority_queue queue(std::greater<>(), std::move(room));
  const auto consider = [&](std::size_t left) {
    if (left >= count || links[left].after == count) return;
    const auto& right = pieces[links[left].after];
    if (const auto merge = find(pieces[left], right)) queue.push({*merge, left, joined(pieces[left], right).size()});
  };
  for (std::size_t at = 0; at < count; ++at) {
    links[at] = {at - 1, at + 1};
    consider(at);
  }

  while (!queue.empty()) {
    const auto [merge, left, size] = queue.top();
    queue.pop();
    const auto right = links[left].after;
    if (pieces[left].text.empty() || right == count || joined(pieces[left], pieces[right]).size() != size) continue;
    pieces[left] = {joined(pieces[left], pieces[right]), merge.id};
    pieces[right].text = {};
    links[left].after = links[right].after;
    if (links[left].after < count) links[links[left].after].before = left;
    consider(links[left].before);
    consider(left);
  }
  std::erase_if(pieces, [](const Piece& piece) { return piece.text.empty(); });
}

}  // namespace wisdom::text
