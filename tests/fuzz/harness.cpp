#include "harness.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <stdexcept>

namespace wisdom::fuzz {
namespace {

// clang-format off
constexpr auto kExtremes = std::to_array<std::string_view>({
    "0", "1", "-1", "2", "0.5", "65536", "2147483647", "-2147483648", "4294967297", "1000000000000000000",
    "9223372036854775807", "-9223372036854775808", "18446744073709551615", "1e30", "-1e308", "1e-320",
    "null", "true", "false", "[]", "{}", "[[]]", "[0]", R"("")", R"(" ")", R"("\u0000")", R"("\ud83e\uded6")"});
// clang-format on

/// Of the string, array, object or word that `text` starts with.
std::size_t value_length(std::string_view text) {
  if (text.find_first_of("\"[{") != 0) return std::min(text.find_first_of(",]}\n"), text.size());
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"';) at += text[at] == '\\' ? 2 : 1;
    } else if (text[at] == '[' || text[at] == '{') {
      ++depth;
    } else if (text[at] == ']' || text[at] == '}') {
      --depth;
    }
    if (depth == 0) return std::min(at + 1, text.size());
  }
  return text.size();
}

std::string_view some_value(std::string_view text, std::mt19937& random) {
  const auto* marks = random() % 2 == 0 ? ":" : ":[,";
  const auto mark = text.find_first_of(marks, random() % text.size());
  text.remove_prefix(mark == std::string_view::npos ? text.size() : mark + 1);
  text.remove_prefix(std::min(text.find_first_not_of(" \n"), text.size()));
  return text.substr(0, value_length(text));
}

}  // namespace

bool accepts(const Harness& harness, std::string_view input, const fs::path& folder) {
  try {
    harness.use(input, folder);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void require(bool holds, std::string_view promise) {
  if (!holds) throw std::logic_error("broken promise: " + std::string(promise));
}

std::vector<std::string_view> parts_of(std::string_view input) {
  std::vector<std::string_view> parts;
  for (auto end = input.find(kSeparator); end != std::string_view::npos; end = input.find(kSeparator)) {
    parts.push_back(input.substr(0, end));
    input.remove_prefix(end + kSeparator.size());
  }
  parts.push_back(input);
  return parts;
}

fs::path put_file(const fs::path& path, std::string_view content) {
  fs::remove(path);  // ext4 flushes a file that is truncated and written again.
  std::ofstream file(path, std::ios::binary);
  require(static_cast<bool>(file << content << std::flush), "the input can be written");
  return path;
}

std::string fixture(const fs::path& name) { return read_file("tests/fixtures" / name, Fault::input); }

void mutate_bytes(std::string& input, std::mt19937& random) {
  if (input.empty()) return;
  const auto at = random() % input.size();
  const auto length = 1 + random() % 8;
  switch (random() % 4) {
    case 0:
      input[at] = static_cast<char>(input[at] ^ (1 << (length - 1)));
      break;
    case 1:
      input.replace(at, length, length, random() % 2 == 0 ? '\0' : '\xff');
      break;
    case 2:
      input.erase(at, length);
      break;
    default:
      input.insert(at, input.substr(random() % input.size(), length));
  }
}

void mutate_json(std::string& input, std::mt19937& random) {
  if (input.empty()) return;
  const auto old = some_value(input, random);
  std::string value(random() % 4 == 0 ? some_value(input, random) : kExtremes[random() % kExtremes.size()]);
  if (random() % 16 == 0) value.assign(old).append(",").append(old);
  input.replace(static_cast<std::size_t>(old.data() - input.data()), old.size(), value);
}

}  // namespace wisdom::fuzz
