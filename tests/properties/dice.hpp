#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/units.hpp"

namespace wisdom::test {

/// Random values that are the same for a seed everywhere, which those of the standard distributions are not.
class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  /// Both ends included.
  template <class Number>
  Number between(Number least, Number most) {
    return least + static_cast<Number>(random_() % (static_cast<std::uint64_t>(most - least) + 1));
  }

  bool toss() { return between(0, 1) == 1; }

  double share() { return between(0, 1'000'000) / 1e6; }

  /// From 1 ns to over an hour, as often short as long.
  Duration time() { return Duration(between<std::int64_t>(1, std::int64_t{1} << between(1, 42))); }

  auto one_of(const auto& choices) { return std::data(choices)[between<std::size_t>(0, choices.size() - 1)]; }

  /// UTF-8 that isn't blank, with what JSON, a shell or a tokenizer treats specially.
  std::string text() {
    constexpr auto kPieces = std::to_array<std::string_view>(
        {" ",  " ",    "  ",   "tea", "The",     "kettle's", "3.5",    ".",  ",",  "\"",     "\\",     "}]",     "\n",
         "\t", "\r\n", "\x01", "é",   "e\u0301", "İ",        "주전자", "水", "🫖", "\u00a0", "\u2028", "\ufeff", "##"});
    std::string made;
    for (int count = between(0, 12); count > 0; --count) made += one_of(kPieces);
    return made + 'a';
  }

  auto maybe(const auto& value) { return toss() ? std::optional(value) : std::nullopt; }

  auto list(std::size_t count, const auto& make) {
    std::vector<decltype(make())> made;
    made.reserve(count);
    while (made.size() < count) made.push_back(make());
    return made;
  }

  std::vector<Duration> times(std::size_t count) {
    return list(count, [&] { return time(); });
  }

  std::vector<std::string> texts(std::size_t count) {
    return list(count, [&] { return text(); });
  }

  std::size_t few(std::size_t least = 0) { return between<std::size_t>(least, 4); }

 private:
  std::mt19937_64 random_;
};

}  // namespace wisdom::test
