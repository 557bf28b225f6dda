#include "wisdom/runner/prefixes.hpp"

#include <random>

namespace wisdom::runner {
namespace {

constexpr unsigned kBitsOfWord = 6, kWordsInPrefix = 4;
constexpr std::array<std::string_view, 1U << kBitsOfWord> kPrefixWords{
    "time",  "year",  "day",    "way",   "man",   "world", "life",  "hand",   "part",  "child",  "eye",
    "place", "work",  "week",   "case",  "point", "home",  "water", "room",   "area",  "money",  "story",
    "fact",  "month", "book",   "job",   "word",  "side",  "kind",  "head",   "house", "friend", "power",
    "hour",  "game",  "line",   "end",   "law",   "car",   "city",  "name",   "team",  "body",   "back",
    "face",  "level", "office", "door",  "art",   "war",   "party", "change", "air",   "force",  "foot",
    "age",   "music", "market", "table", "field", "road",  "tree",  "light",  "paper"};

}  // namespace

Prefixes::Prefixes(const Settings& settings) : seed_(is_attached(settings) ? std::random_device()() : 1) {}

Prefixes Prefixes::apart() const {
  auto others = *this;
  others.apart_ = true;
  return others;
}

std::string Prefixes::next(Use use) {
  const auto kind = static_cast<std::uint32_t>(use);
  // An odd factor maps numbers one to one in their low bits, and neighbours to different first words.
  const auto turn = 2 * counts_[kind]++ + (apart_ ? 1 : 0);
  auto bits = (turn * static_cast<std::uint32_t>(counts_.size()) + kind + seed_) * 0x9E3779B1U;
  std::string prefix;
  for (unsigned word = 1; word <= kWordsInPrefix; ++word, bits >>= kBitsOfWord)
    prefix.append(kPrefixWords[bits % kPrefixWords.size()]).append(word < kWordsInPrefix ? " " : "\n");
  return prefix;
}

}  // namespace wisdom::runner
