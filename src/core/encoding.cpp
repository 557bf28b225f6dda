#include "wisdom/core/encoding.hpp"

#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <optional>

#include <fmt/format.h>
#include <iconv.h>

#include "wisdom/core/error.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom {
namespace {

std::optional<std::string> marked_encoding(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with(kUtf8Mark)) return "UTF-8";
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  return std::nullopt;
}

/// Python's names leave out or add dashes where iconv's don't: utf8, utf-16-le, utf_8_sig, latin-1, euc_kr.
/// Its shift_jis keeps the backslash and the tilde, as only CP932 does here.
std::string iconv_name(const std::string& typed) {
  auto bare = lower(typed);
  std::erase_if(bare, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  if (bare == "utf8" || bare == "utf8sig") return "UTF-8";
  for (const std::string_view family : {"utf", "iso8859", "windows", "euc", "koi8"}) {
    if (bare.starts_with(family)) return bare.insert(family.size(), "-");
  }
  if (bare == "latin9") return "ISO-8859-15";
  return bare.starts_with("latin") || bare.starts_with("mac") || bare.starts_with("cp") ? bare
         : bare == "shiftjis"                                                           ? "CP932"
                                                                                        : typed;
}

/// False if it stopped at bytes that don't decode.
bool append_as_utf8(std::string& text, std::string& bytes, const std::string& encoding) {
  // After a slash, iconv takes orders such as to drop what doesn't decode.
  auto* const opened =
      encoding.find('/') == std::string::npos ? iconv_open("UTF-8", iconv_name(encoding).c_str()) : nullptr;
  if (opened == nullptr || reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw Error(Fault::input, fmt::format("there is no encoding called \"{}\"", clip(printable(encoding), 40)),
                "Give --encoding a standard name, such as cp1252, latin1, cp949 or utf-16le. UTF-8 needs no flag.");
  }
  const std::unique_ptr<void, decltype(&iconv_close)> converter(opened, &iconv_close);
  text.reserve(bytes.size());
  auto* source = bytes.data();
  auto left = bytes.size();
  std::array<char, 1U << 16U> block{};
  // With no source, it gives up a last letter that it held back in case an accent followed.
  for (char** from : {&source, static_cast<char**>(nullptr)}) {
    for (bool more = true; more;) {
      auto* target = block.data();
      auto room = block.size();
      more = iconv(converter.get(), from, &left, &target, &room) == SIZE_MAX && errno == E2BIG;
      text.append(block.data(), target);
    }
  }
  return left == 0;
}

}  // namespace

DecodedText decode_text(std::string bytes, const std::string& encoding) {
  const auto marked = marked_encoding(bytes);
  DecodedText decoded{.encoding = marked.value_or(encoding), .marked = marked.has_value()};
  if (iconv_name(decoded.encoding) == "UTF-8") {
    decoded.text = std::move(bytes);
  } else {
    decoded.whole = append_as_utf8(decoded.text, bytes, decoded.encoding);
  }
  if (!decoded.whole) decoded.text += '\xFF';
  if (decoded.text.starts_with(kUtf8Mark)) decoded.text.erase(0, kUtf8Mark.size());
  return decoded;
}

}  // namespace wisdom
