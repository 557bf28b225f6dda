#include <fmt/format.h>
#include <fmt/ranges.h>

#include "graph_models.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::engines {

std::unique_ptr<worker::Model> load_graph(const protocol::LoadRequest& request, const worker::TimeStage& time_stage,
                                          const OpenGraph& open) {
  if (request.paths.tokenizer_folder) return make_text_model(request, time_stage, open);
  return make_tensor_model(request.settings, open());
}

Error refused_run(Fault fault, std::string_view runtime, std::span<const protocol::Tensor> tensors,
                  std::string_view words) {
  std::vector<std::string> shapes;
  shapes.reserve(tensors.size());
  for (const auto& tensor : tensors) {
    shapes.push_back(fmt::format("{} {}", name_of(tensor.dtype), protocol::shape_text(tensor.shape)));
  }
  return {fault, fmt::format("{} cannot run the graph on {}", runtime, fmt::join(shapes, " and ")), trim(words),
          "Check --batch, and any --shape or --input, against what the graph was exported for."};
}

}  // namespace wisdom::engines
