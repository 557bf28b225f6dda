#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "wisdom/core/files.hpp"

/// Readers of untrusted bytes, as scripts/fuzz and the quick suite both drive them.
namespace wisdom::fuzz {

struct Harness {
  /// Sound inputs. Those made from fixtures need the checkout's root as the working directory.
  std::vector<std::string> (*seeds)();
  /// Reads the input and uses what it read, with its files in `folder`. Throws `Error` for an input that is refused.
  /// Any other exception is a finding.
  void (*use)(std::string_view input, const fs::path& folder);
};

extern const Harness kPickle, kSafetensors, kTokenizer, kRecord, kProtocol;

/// False if the input was refused.
bool accepts(const Harness& harness, std::string_view input, const fs::path& folder);

/// Throws `std::logic_error` unless it holds.
void require(bool holds, std::string_view promise);

/// Stands between the parts of an input that has several.
inline constexpr std::string_view kSeparator = "\n-8<-\n";

[[nodiscard]] std::vector<std::string_view> parts_of(std::string_view input);

/// Not atomically, since that waits for the disk.
fs::path put_file(const fs::path& path, std::string_view content);

/// By its name in tests/fixtures.
[[nodiscard]] std::string fixture(const fs::path& name);

/// Flips, replaces, drops or repeats a few bytes.
void mutate_bytes(std::string& input, std::mt19937& random);

/// Puts an extreme value, or another of its own, in place of one in any JSON that the input holds. Changes of single
/// bytes rarely get past the parser.
void mutate_json(std::string& input, std::mt19937& random);

}  // namespace wisdom::fuzz
