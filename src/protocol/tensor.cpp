#include "wisdom/protocol/tensor.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "wisdom/core/base64.hpp"
#include "wisdom/core/integer_json.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::protocol {
namespace {

struct Element {
  std::string_view name;
  std::size_t bytes;
};

// In the order of `Dtype`.
constexpr auto kElements = std::to_array<Element>({{"bool", 1},
                                                   {"int8", 1},
                                                   {"int16", 2},
                                                   {"int32", 4},
                                                   {"int64", 8},
                                                   {"uint8", 1},
                                                   {"uint16", 2},
                                                   {"uint32", 4},
                                                   {"uint64", 8},
                                                   {"float16", 2},
                                                   {"float32", 4},
                                                   {"float64", 8}});

std::optional<Shape> parse_sizes(std::string_view text) {
  Shape shape;
  const auto* const end = text.data() + text.size();
  for (const auto* next = text.data(); shape.size() < kMostDimensions;) {
    const auto [stop, error] = std::from_chars(next, end, shape.emplace_back());
    if (error != std::errc() || shape.back() < 1 || (stop != end && *stop != 'x')) break;
    if (stop == end) return shape;
    next = stop + 1;
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(Dtype dtype) { return kElements.at(static_cast<std::size_t>(dtype)).name; }

std::size_t element_bytes(Dtype dtype) { return kElements.at(static_cast<std::size_t>(dtype)).bytes; }

std::optional<Dtype> dtype_named(std::string_view name) {
  const auto* found = std::ranges::find(kElements, name, &Element::name);
  return found == kElements.end() ? std::nullopt : std::optional(static_cast<Dtype>(found - kElements.begin()));
}

std::optional<std::size_t> count_elements(const Shape& shape) {
  std::size_t count = 1;
  for (const auto size : shape) {
    if (size < 0 || std::cmp_greater(size, kMostElements)) return std::nullopt;
    count *= static_cast<std::size_t>(size);
    if (count > kMostElements) return std::nullopt;
  }
  return count;
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const auto size : shape) text.append(text.empty() ? "" : "x").append(size < 0 ? "?" : std::to_string(size));
  return shape.empty() ? "scalar" : text;
}

std::map<std::string, Shape> parse_shapes(std::span<const std::string> texts) {
  std::map<std::string, Shape> shapes;
  for (const std::string_view text : texts) {
    const auto refusal = [&](std::string_view advice) { return bad_value("--shape", text, advice); };
    const auto equals = text.rfind('=');
    const auto shape = equals == std::string_view::npos ? std::nullopt : parse_sizes(text.substr(equals + 1));
    if (!shape || equals == 0) throw refusal("Give an input's name and its sizes, as in x=1x3x224x224.");
    if (!count_elements(*shape)) throw refusal(fmt::format("A tensor may have {} elements.", kMostElements));
    if (!shapes.emplace(text.substr(0, equals), *shape).second) throw refusal("Give each input one shape.");
  }
  return shapes;
}

void to_json(Json& json, const Tensor& tensor) {
  json = {{"dtype", name_of(tensor.dtype)}, {"shape", tensor.shape}, {"data", to_base64(tensor.bytes)}};
  if (tensor.image) json["image"] = true;
}

void from_json(const Json& json, Tensor& tensor) {
  const auto dtype = dtype_named(json.at("dtype").get<std::string>());
  for (const auto& size : json.at("shape")) check_integer<std::int64_t>(size);
  json.at("shape").get_to(tensor.shape);
  tensor.bytes = from_base64(json.at("data").get_ref<const std::string&>());
  get_if_present(json, "image", tensor.image);
  const auto count = count_elements(tensor.shape);
  if (!dtype || !count || *count * element_bytes(*dtype) != tensor.bytes.size()) {
    throw std::invalid_argument("a tensor's data doesn't match its dtype and shape");
  }
  tensor.dtype = *dtype;
}

}  // namespace wisdom::protocol
