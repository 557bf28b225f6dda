#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wisdom/worker/engine.hpp"

namespace wisdom::engines {

/// An input of a graph, as far as the graph describes it.
struct Port {
  std::string name;
  std::optional<protocol::Dtype> dtype;
  std::optional<protocol::Shape> shape;
  bool binding = true;  ///< False where the shape is only that of an example.
};

/// An output where the runtime holds it.
struct Result {
  protocol::Dtype dtype = protocol::Dtype::float32;
  protocol::Shape shape;
  const void* data = nullptr;
  std::string_view name;  ///< May be empty.
};

/// A model whose file holds its program, in a runtime that can run it.
class Graph {
 public:
  virtual ~Graph() = default;

  [[nodiscard]] virtual std::vector<Port> inputs() const = 0;
  /// Sets the precision, the parameters and whatever else the file tells. Not timed.
  virtual void describe(protocol::ModelInfo& info) const = 0;

  /// One for each of `inputs`. They are not copied, and must stay as they are until the next `bind`.
  virtual void bind(std::span<protocol::Tensor> tensors) = 0;
  virtual void run() = 0;
  /// The last run's outputs that are tensors of numbers. They last until the next.
  [[nodiscard]] virtual std::vector<Result> results() = 0;
};

/// Times its own stages.
using OpenGraph = std::function<std::unique_ptr<Graph>()>;

/// A text model if the request has a tokenizer, and otherwise one that takes tensors.
[[nodiscard]] std::unique_ptr<worker::Model> load_graph(const protocol::LoadRequest& request,
                                                        const worker::TimeStage& time_stage, const OpenGraph& open);

/// For a run that the runtime refuses; `words` are its own.
[[nodiscard]] Error refused_run(Fault fault, std::string_view runtime, std::span<const protocol::Tensor> tensors,
                                std::string_view words);

}  // namespace wisdom::engines
