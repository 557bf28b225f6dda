#include <algorithm>
#include <charconv>

#include "tensor_formats.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::inputs {
namespace {

using protocol::Tensor;

constexpr std::size_t kVersionAt = 6;
constexpr std::size_t kLengthAt = 8;

/// The header is a Python dictionary. This gives the text after a key's colon.
std::string_view value_of(std::string_view header, std::string_view key) {
  const auto colon = header.find(':', header.find(key));
  return colon == std::string_view::npos ? "" : trim(header.substr(colon + 1));
}

/// From "<f4" without its first letter.
std::optional<protocol::Dtype> dtype_of(std::string_view code) {
  static const std::map<char, std::string_view> kinds{{'f', "float"}, {'i', "int"}, {'u', "uint"}};
  if (code == "b1") return protocol::Dtype::boolean;
  if (code.size() != 2 || !kinds.contains(code[0])) return std::nullopt;
  return protocol::dtype_named(fmt::format("{}{}", kinds.at(code[0]), 8 * (code[1] - '0')));
}

std::optional<protocol::Shape> shape_of(std::string_view text) {
  if (!text.starts_with('(')) return std::nullopt;
  protocol::Shape shape;
  while (shape.size() <= protocol::kMostDimensions) {
    text.remove_prefix(std::min(text.find_first_not_of("(, L"), text.size()));
    if (text.starts_with(')')) return shape;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (error != std::errc()) break;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  }
  return std::nullopt;
}

/// From Fortran's order, in which the first index runs fastest.
void make_row_major(Tensor& tensor) {
  const auto width = element_bytes(tensor.dtype);
  const auto stored = tensor.bytes;
  for (std::size_t from = 0; from < stored.size() / width; ++from) {
    std::size_t to = 0;
    for (auto rest = from; const auto extent : tensor.shape) {
      const auto size = static_cast<std::size_t>(extent);
      to = to * size + rest % size;
      rest /= size;
    }
    std::copy_n(&stored[from * width], width, &tensor.bytes[to * width]);
  }
}

}  // namespace

Tensor read_npy(std::string_view content, const fs::path& path) {
  const auto damaged = [&] { return unusable(path, "it is cut off or damaged", "Save it again with numpy.save."); };
  if (content.size() < kLengthAt + 4) throw damaged();
  const std::size_t length_bytes = content[kVersionAt] == 1 ? 2 : 4;
  std::size_t length = 0;
  for (auto at = length_bytes; at-- > 0;) length = length << 8U | static_cast<unsigned char>(content[kLengthAt + at]);
  content.remove_prefix(kLengthAt + length_bytes);
  if (length > content.size()) throw damaged();
  const auto header = content.substr(0, length);
  const auto data = std::as_bytes(std::span(content.substr(length)));

  const auto type = value_of(header, "'descr'");
  const auto shape = shape_of(value_of(header, "'shape'"));
  if (type.size() < 2 || !shape) throw damaged();
  const auto dtype = dtype_of(type.substr(2, type.find('\'', 2) - 2));
  if (!dtype) {
    throw unusable(path,
                   fmt::format("its elements are {}, not plain numbers", clip(type.substr(0, type.find(',')), 40)),
                   "Save an array of floats, integers or booleans.");
  }
  const auto width = element_bytes(*dtype);
  const auto count = protocol::count_elements(*shape);
  if (!count || *count * width != data.size()) throw damaged();

  Tensor tensor{.dtype = *dtype, .shape = *shape, .bytes = {data.begin(), data.end()}};
  for (std::size_t at = 0; type[1] == '>' && at < data.size(); at += width) {
    std::ranges::reverse(std::span(tensor.bytes).subspan(at, width));
  }
  if (value_of(header, "'fortran_order'").starts_with("True")) make_row_major(tensor);
  return tensor;
}

}  // namespace wisdom::inputs
