#include "graph_task.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "elements.hpp"

namespace wisdom::engines {

const Result& choose_result(std::span<const Result> results, std::initializer_list<std::string_view> names) {
  if (results.empty()) throw Error(Fault::unsupported, "the graph gives no tensor of numbers", "");
  for (const auto name : names) {
    if (const auto found = std::ranges::find(results, name, &Result::name); found != results.end()) return *found;
  }
  return results.front();
}

void require_shape(const Result& result, const protocol::Shape& shape, const TextSetup& setup) {
  const auto fits = [](auto size, auto wanted) { return size > 0 && (wanted < 0 || size == wanted); };
  if (std::ranges::equal(result.shape, shape, fits)) return;
  throw Error(Fault::model_files, fmt::format("cannot use the graph {}", *setup.request.paths.weights),
              fmt::format("its output {} has the shape {}, but {} needs {}", result.name,
                          protocol::shape_text(result.shape), setup.task, protocol::shape_text(shape)),
              "Check that the graph, the config and the --task belong together.");
}

std::vector<float> read_rows(const Result& result, std::size_t first, std::size_t count) {
  const auto width = static_cast<std::size_t>(result.shape.back());
  std::vector<float> values;
  append_elements(result.dtype, result.data, first * width, count * width, values);
  return values;
}

}  // namespace wisdom::engines
