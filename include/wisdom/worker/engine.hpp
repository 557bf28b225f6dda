#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "wisdom/protocol/answer.hpp"
#include "wisdom/protocol/messages.hpp"
#include "wisdom/protocol/profile.hpp"
#include "wisdom/protocol/stage.hpp"

namespace wisdom::worker {

/// Which parts of an inference a model has. The others are neither called nor reported.
enum class Parts { all, tokenize, forward };

/// How the last `forward` of a model that generates went.
struct Generation {
  std::optional<Clock::time_point> encoded;  ///< When its encoder, if it has one, was done.
  Clock::time_point first_token;             ///< When the decoder's first step had chosen its tokens.
  int steps = 0;                             ///< Of the decoder, the first included.
};

/// A loaded model. One inference is `tokenize`, `forward` and `decode`, each working on what the last one left.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual protocol::ModelInfo info() const = 0;

  [[nodiscard]] virtual Parts parts() const { return Parts::all; }

  /// Called before the clock starts, whenever the batch changes.
  virtual void stage(const protocol::Batch& /*batch*/) {}
  virtual void tokenize(const protocol::Batch& /*batch*/) {}
  virtual void forward() {}
  virtual void decode() {}

  [[nodiscard]] virtual std::optional<Generation> generation() const { return std::nullopt; }
  /// The most that was ever allocated on a GPU.
  [[nodiscard]] virtual std::optional<std::uint64_t> peak_device_bytes() const { return std::nullopt; }

  /// Of the last inference, one for each input. Not timed.
  [[nodiscard]] virtual std::vector<protocol::Answer> answers() const = 0;
};

/// Runs `work` as a stage. All that a load does must be inside one; a stage that is entered again adds up.
using TimeStage = std::function<void(protocol::Stage stage, const std::function<void()>& work)>;

/// Within a stage, runs `work` and reports its time under that name as well.
void time_step(std::string_view name, const std::function<void()>& work);

/// Whether this is the extra process of `--profile`, whose times count nowhere else.
[[nodiscard]] bool is_profiled();

/// What a runtime saw, in any order, each with its start.
struct Traced {
  std::vector<protocol::Span> layers, operators;
};

struct Engine {
  protocol::EngineInfo info;
  std::function<std::unique_ptr<Model>(const protocol::LoadRequest&, const TimeStage&)> load;
  /// Runs the model's `calls` under the runtime's profiler, once. May be empty.
  std::function<Traced(const std::function<void()>& calls)> trace;
};

/// Obeys the front end until it says quit or goes away, and returns the exit code.
[[nodiscard]] int serve(const Engine& engine);

}  // namespace wisdom::worker
