#include <algorithm>

#include <fmt/ranges.h>

#include "elements.hpp"
#include "formats.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::checkpoint {
namespace {

constexpr std::uint64_t kMaxHeaderBytes = 100'000'000;  // The format's own limit.
constexpr std::size_t kMaxTensors = 100'000;

struct Placed {
  std::string name;
  TensorView tensor;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

/// Empty unless the entry has a list of whole numbers, none negative, under `key`.
std::optional<std::vector<std::int64_t>> sizes_at(const Json& entry, std::string_view key) {
  const auto list = entry.find(key);
  if (list == entry.end() || !list->is_array()) return std::nullopt;
  std::vector<std::int64_t> sizes;
  for (const auto& size : *list) {
    if (!size.is_number_integer() || size.get<std::int64_t>() < 0) return std::nullopt;
    sizes.push_back(size.get<std::int64_t>());
  }
  return sizes;
}

std::vector<std::int64_t> row_major_strides(const std::vector<std::int64_t>& shape) {
  std::vector<std::int64_t> strides(shape.size(), 1);
  for (auto axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * std::max<std::int64_t>(shape[axis - 1], 1);
  }
  return strides;
}

Placed read_entry(const std::string& name, const Json& entry, const fs::path& path) {
  const auto about = [&](std::string_view fault) { return fmt::format("tensor {} {}", quote(name), fault); };
  const auto shape = sizes_at(entry, "shape");
  const auto offsets = sizes_at(entry, "data_offsets");
  const auto dtype = entry.find("dtype");
  if (!shape || !offsets || offsets->size() != 2 || dtype == entry.end() || !dtype->is_string()) {
    throw damaged(path, about("lacks a valid dtype, shape or data_offsets"));
  }
  const auto* element = find_element(&Element::safetensors_name, dtype->get<std::string>());
  if (element == nullptr) {
    throw unsupported(path, about("has the unknown dtype " + quote(dtype->get<std::string>())),
                      "Use weights in float32, float16 or bfloat16.");
  }
  if (shape->size() > kMaxDimensions) {
    throw unsupported(path, about(fmt::format("is over the limit of {} dimensions", kMaxDimensions)));
  }
  const auto count = count_elements(*shape);
  const auto size = offsets->back() - offsets->front();
  if (!count || *count * element->bits % 8 != 0 || std::cmp_not_equal(*count * element->bits / 8, size)) {
    throw damaged(path,
                  about(fmt::format("has {} bytes, which does not fit {} of shape {}", size, element->name, *shape)));
  }
  return {name,
          {element->dtype, std::string(element->name), *shape, row_major_strides(*shape)},
          static_cast<std::uint64_t>(offsets->front()),
          static_cast<std::uint64_t>(offsets->back())};
}

/// The format demands that the tensors cover the data exactly, which also exposes a name that is used twice.
void check_coverage(std::vector<Placed>& tensors, std::uint64_t data_bytes, const fs::path& path) {
  std::ranges::sort(tensors, {}, [](const Placed& placed) { return std::pair(placed.begin, placed.end); });
  std::uint64_t end = 0;
  for (const auto& placed : tensors) {
    if (placed.begin != end) {
      throw damaged(path, fmt::format("tensor {} starts at byte {} of the data, but the one before it ends at {}",
                                      quote(placed.name), placed.begin, end));
    }
    end = placed.end;
  }
  if (end > data_bytes) throw cut_off(path, fmt::format("it has {} of its tensors' {} bytes", data_bytes, end));
  if (end < data_bytes) {
    throw damaged(path, fmt::format("it has {} after its last tensor", counted(data_bytes - end, "byte")));
  }
}

}  // namespace

bool is_safetensors(std::string_view content) {
  // The length's upper half is zero, which no text has.
  return content.size() > 8 && content.substr(4, 4) == std::string_view("\0\0\0\0", 4) &&
         std::string_view("{ \t\r\n").find(content[8]) != std::string_view::npos;
}

Checkpoint read_safetensors(Bytes file, const fs::path& path) {
  Cursor input(file, path, "its header");
  const auto header_bytes = input.read<std::uint64_t>();
  if (header_bytes > kMaxHeaderBytes) {
    throw damaged(path, fmt::format("its header is over the limit of {}", format_bytes(kMaxHeaderBytes)));
  }
  const auto text = input.text(header_bytes);
  // Counted in the text, since parsing takes ten times its memory.
  for (std::size_t count = 0, at = 0; (at = text.find("\"data_offsets\"", at + 1)) != std::string_view::npos;) {
    if (++count > kMaxTensors) throw damaged(path, fmt::format("it is over the limit of {} tensors", kMaxTensors));
  }
  const auto header = parse_json(text, "the header of " + path.string(), Fault::model_files);
  if (!header.is_object()) throw damaged(path, "its header is no JSON object");

  std::vector<Placed> tensors;
  for (const auto& [name, entry] : header.items()) {
    if (name != "__metadata__") tensors.push_back(read_entry(name, entry, path));
  }
  check_coverage(tensors, input.rest().size(), path);

  Checkpoint checkpoint;
  for (auto& [name, tensor, begin, end] : tensors) {
    tensor.bytes = input.rest().subspan(begin, end - begin);
    checkpoint.tensors.emplace(std::move(name), std::move(tensor));
  }
  return checkpoint;
}

}  // namespace wisdom::checkpoint
