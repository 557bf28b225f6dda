#include "feeding.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "elements.hpp"
#include "seeding.hpp"

namespace wisdom::engines {
namespace {

using protocol::count_elements;
using protocol::Dtype;
using protocol::Shape;
using protocol::shape_text;
using protocol::Tensor;

Error cannot_feed(const Port& port, std::string_view cause, std::string_view advice) {
  return {Fault::model_files, fmt::format("cannot feed the graph's input \"{}\"", port.name), cause, advice};
}

void check_size(const Port& port, const Shape& shape) {
  if (count_elements(shape)) return;
  throw cannot_feed(port,
                    fmt::format("{} is over the limit of {} elements", shape_text(shape), protocol::kMostElements),
                    "Use a smaller --batch or --shape.");
}

Tensor seeded(const Port& port, std::uint64_t number) {
  if (!port.shape || std::ranges::any_of(*port.shape, [](auto size) { return size < 0; })) {
    throw cannot_feed(
        port, port.shape ? fmt::format("its shape {} is open", shape_text(*port.shape)) : "it has no shape",
        fmt::format("Give its sizes, as in --shape {0}=1x3x224x224, or a file with --input {0}=FILE.", port.name));
  }
  check_size(port, *port.shape);
  const auto dtype = port.dtype.value_or(Dtype::float32);
  return generate(dtype, *port.shape, [&](std::size_t at) {
    const auto z = split_mix((number << 32U) + at + 1);
    if (is_float(dtype)) return static_cast<double>(z >> 40U) / (1U << 24U);
    if (dtype == Dtype::uint8) return static_cast<double>(z >> 56U);
    return dtype == Dtype::int8 ? static_cast<double>(z >> 57U) : 1;
  });
}

Tensor fit_image(const Port& port, const Tensor& image) {
  auto shape = port.shape.value_or(Shape{1, 3, -1, -1});
  const auto is_colour = [](std::int64_t size) { return size == 1 || size == 3; };
  const auto misfit = [&] {
    return cannot_feed(port, fmt::format("its shape {} is not that of a grey or RGB image", shape_text(shape)),
                       "Give it a .npy file.");
  };
  if (shape.size() < 3) throw misfit();
  const auto last = std::span(shape).last(3);
  const bool planar = is_colour(last[0]) || !is_colour(last[2]);
  auto& channels = last[planar ? 0 : 2];
  auto& height = last[planar ? 1 : 0];
  auto& width = last[planar ? 2 : 1];
  if (channels >= 0 && !is_colour(channels)) throw misfit();
  if (channels < 0) channels = 3;
  if (height < 0) height = image.shape[0];
  if (width < 0) width = image.shape[1];
  std::fill(shape.begin(), shape.end() - 3, 1);
  check_size(port, shape);

  const auto dtype = port.dtype.value_or(Dtype::float32);
  return generate(dtype, shape, [&](std::size_t place) {
    const auto at = static_cast<std::int64_t>(place);
    const auto pixel = planar ? at % (height * width) : at / channels;
    const auto row = (2 * (pixel / width) + 1) * image.shape[0] / (2 * height);
    const auto column = (2 * (pixel % width) + 1) * image.shape[1] / (2 * width);
    const auto colour = [&](std::int64_t channel) {
      return std::to_integer<int>(image.bytes[static_cast<std::size_t>((row * image.shape[1] + column) * 3 + channel)]);
    };
    const int value = channels == 1 ? (299 * colour(0) + 587 * colour(1) + 114 * colour(2) + 500) / 1000
                                    : colour(planar ? at / (height * width) : at % channels);
    return static_cast<float>(value) / (is_float(dtype) ? 255.0F : 1.0F);
  });
}

bool is_whole(double value, Dtype dtype) {
  const bool has_sign = dtype >= Dtype::int8 && dtype <= Dtype::int64;
  const auto bits = dtype == Dtype::boolean ? 1 : 8 * static_cast<int>(element_bytes(dtype)) - (has_sign ? 1 : 0);
  const auto end = std::ldexp(1.0, bits);
  return value == std::trunc(value) && value < end && value >= (has_sign ? -end : 0);
}

Tensor cast(const Port& port, const Tensor& tensor) {
  // A CSV file has no type of its own, and hardly a graph that declares none computes in float64.
  const auto dtype = port.dtype.value_or(tensor.dtype == Dtype::float64 ? Dtype::float32 : tensor.dtype);
  if (dtype == tensor.dtype) return tensor;
  std::vector<double> values;
  append_elements(tensor.dtype, tensor.bytes.data(), 0, tensor.bytes.size() / element_bytes(tensor.dtype), values);
  return generate(dtype, tensor.shape, [&](std::size_t at) {
    if (is_float(dtype) || is_whole(values[at], dtype)) return values[at];
    throw cannot_feed(port, fmt::format("it takes {}, and its file holds {}", name_of(dtype), values[at]),
                      "Check that the file is meant for this input.");
  });
}

Tensor fit(const Port& port, const Tensor& given) {
  if (given.image) return fit_image(port, given);
  auto tensor = cast(port, given);
  if (!port.shape) return tensor;
  auto& shape = tensor.shape;
  if (shape.size() < port.shape->size()) shape.insert(shape.begin(), port.shape->size() - shape.size(), 1);
  if (count_elements(*port.shape) == count_elements(shape)) shape = *port.shape;
  return tensor;
}

void check_name(const std::vector<Port>& ports, const std::string& name) {
  if (std::ranges::count(ports, name, &Port::name) > 0) return;
  std::vector<std::string_view> names;
  names.reserve(ports.size());
  for (const auto& port : ports) names.emplace_back(port.name);
  throw Error(Fault::model_files, fmt::format("the graph has no input \"{}\"", name),
              fmt::format("Its inputs are: {}.", fmt::join(names, ", ")));
}

void join(const Port& port, Tensor& whole, const Tensor& part) {
  if (whole.shape.empty()) return;
  if (!std::equal(whole.shape.begin() + 1, whole.shape.end(), part.shape.begin() + 1, part.shape.end())) {
    throw cannot_feed(port, "the inputs of a batch differ in shape", "Use --batch 1.");
  }
  whole.shape.front() += part.shape.front();
  check_size(port, whole.shape);
  whole.bytes.insert(whole.bytes.end(), part.bytes.begin(), part.bytes.end());
}

}  // namespace

std::vector<Tensor> feed(const std::vector<Port>& ports, const protocol::Batch& batch, const Settings& settings) {
  const auto shapes = protocol::parse_shapes(settings.shape);
  for (const auto& [name, shape] : shapes) check_name(ports, name);
  for (const auto& input : batch) {
    if (!input.tensors) throw Error(Fault::unsupported, "this graph has no tokenizer, so it cannot take text", "");
    for (const auto& [name, tensor] : *input.tensors) check_name(ports, name);
  }
  std::vector<Tensor> tensors;
  tensors.reserve(ports.size());
  for (auto port : ports) {
    if (shapes.contains(port.name)) {
      port.shape = shapes.at(port.name);
    } else if (port.shape && !port.shape->empty()) {
      if (auto& first = port.shape->front(); first < 0 || first == settings.batch) first = 1;
    }
    const auto tensor_of = [&, number = tensors.size()](const protocol::Input& input) {
      const auto given = input.tensors->find(port.name);
      return given == input.tensors->end() ? seeded(port, number) : fit(port, given->second);
    };
    auto& whole = tensors.emplace_back(tensor_of(batch.front()));
    for (const auto& input : std::span(batch).subspan(1)) join(port, whole, tensor_of(input));
  }
  return tensors;
}

}  // namespace wisdom::engines
