#include "pattern.hpp"

#include <array>
#include <new>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "pattern_syntax.hpp"
#include "refusals.hpp"

namespace wisdom::text {
namespace {

/// With another version, `\p{L}` would match other characters than it does in the Rust library.
constexpr std::string_view kOnigurumaUnicode = "16.0.0";

template <class T>
using Pcre2Owner = std::unique_ptr<T, void (*)(T*)>;

PCRE2_SPTR code_units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

std::string pcre2_message(int error) {
  std::array<char, 256> message{};
  pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(message.data()), message.size());
  return message.data();
}

void check_unicode_version(const fs::path& file) {
  std::array<char, 32> version{};
  pcre2_config(PCRE2_CONFIG_UNICODE_VERSION, version.data());
  if (version.data() == kOnigurumaUnicode) return;
  throw unsupported(
      file, fmt::format("a pattern under a PCRE2 with Unicode {} instead of {}", version.data(), kOnigurumaUnicode));
}

}  // namespace

struct Pattern::Compiled {
  Pcre2Owner<pcre2_code> code;
  fs::path file;
};

Pattern::Pattern(std::string_view source, const fs::path& file) {
  check_unicode_version(file);
  const auto refusal = [&](std::string_view cause) {
    return unsupported(file, fmt::format(R"(the pattern "{:.80}" ({}))", source, cause));
  };
  const auto translated = to_pcre2_syntax(source, file);
  int error = 0;
  PCRE2_SIZE offset = 0;
  Pcre2Owner<pcre2_code> code(
      pcre2_compile(code_units(translated), translated.size(), PCRE2_UTF | PCRE2_UCP, &error, &offset, nullptr),
      pcre2_code_free);
  if (!code) throw refusal(pcre2_message(error));
  std::uint32_t matches_nothing = 0;
  pcre2_pattern_info(code.get(), PCRE2_INFO_MATCHEMPTY, &matches_nothing);
  if (matches_nothing != 0) throw refusal("it can match an empty text");
  // Where the system allows no JIT, matching falls back on the interpreter.
  pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);
  compiled_ = std::make_shared<Compiled>(std::move(code), file);
}

void Pattern::for_each_match(std::string_view text, const std::function<void(std::string_view match)>& found) const {
  const Pcre2Owner<pcre2_match_data> match(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  if (!match) throw std::bad_alloc();
  const auto* const bounds = pcre2_get_ovector_pointer(match.get());
  for (std::size_t at = 0; at < text.size(); at = bounds[1]) {
    const int result =
        pcre2_match(compiled_->code.get(), code_units(text), text.size(), at, PCRE2_NO_UTF_CHECK, match.get(), nullptr);
    if (result == PCRE2_ERROR_NOMATCH) return;
    if (result < 0) {
      throw unsupported(compiled_->file, fmt::format("a text on which its pattern fails ({})", pcre2_message(result)));
    }
    found(text.substr(bounds[0], bounds[1] - bounds[0]));
  }
}

}  // namespace wisdom::text
