#include "render/xlsx_parts.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#define ZLIB_CONST
#include <zlib.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::report {
namespace {

// Of a zip entry's local header.
constexpr std::size_t kNameSizeAt = 26, kExtraSizeAt = 28, kHeaderBytes = 30;
constexpr std::size_t kTailBytes = 100;

std::size_t size_at(std::string_view header, std::size_t at) {
  return static_cast<unsigned char>(header[at]) + std::size_t{256} * static_cast<unsigned char>(header[at + 1]);
}

/// Takes one deflated part off `rest`.
bool take_whole_part(std::string_view& rest) {
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(rest.data());
  stream.avail_in = static_cast<uInt>(rest.size());
  std::array<char, 1U << 16U> block{};
  std::string root;
  std::string tail;
  int status = inflateInit2(&stream, -MAX_WBITS);
  while (status == Z_OK) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = static_cast<uInt>(block.size());
    status = inflate(&stream, Z_NO_FLUSH);
    const std::string_view text(block.data(), block.size() - stream.avail_out);
    // The first tag is the XML declaration.
    if (const auto at = text.find('<', 1); root.empty() && at != std::string_view::npos) {
      root = text.substr(at + 1, text.find_first_of(" >", at) - at - 1);
    }
    tail += text;
    tail.erase(0, tail.size() - std::min(tail.size(), kTailBytes));
  }
  rest.remove_prefix(stream.total_in);
  inflateEnd(&stream);
  return status == Z_STREAM_END && trim(tail).ends_with("</" + root + ">");
}

}  // namespace

bool has_whole_parts(const fs::path& workbook) {
  const MappedFile file(workbook, Fault::input);
  std::string_view rest(reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size());
  while (rest.size() > kHeaderBytes && rest.starts_with("PK\x03\x04")) {
    rest.remove_prefix(std::min(rest.size(), kHeaderBytes + size_at(rest, kNameSizeAt) + size_at(rest, kExtraSizeAt)));
    if (!take_whole_part(rest)) return false;
  }
  return rest.starts_with("PK\x01\x02");  // The zip's directory.
}

}  // namespace wisdom::report
