#pragma once

#include <functional>
#include <optional>

#include <c10/core/InferenceMode.h>

#include "models/family.hpp"
#include "wisdom/worker/engine.hpp"

namespace wisdom::libtorch {

/// A model of transformers' format, as far as its config tells.
struct Described {
  std::unique_ptr<Family> family;
  engines::TextSetup setup;
};

/// What every model that is built from our layers shares: its device, and the way of its weights through the stages.
class NativeModel : public worker::Model {
 public:
  explicit NativeModel(const Settings& settings) : compute(settings), threads_(*settings.threads) {}

  [[nodiscard]] protocol::ModelInfo info() const final;
  [[nodiscard]] std::optional<std::uint64_t> peak_device_bytes() const final { return compute.peak_device_bytes(); }
  void forward() final {
    translating_errors([&] { run(); });
  }

 protected:
  /// The `checkpoint` stage, in which `build` makes the layers, and `prepare`, which starts with `finish`.
  /// `config` is transformers', or null.
  void load_weights(const ConfigFile* config, const worker::TimeStage& time_stage,
                    const std::function<Weights()>& build, const std::function<void(Weights&)>& finish = {});
  [[nodiscard]] Weights open_weights(const Family& family, const engines::TextSetup& setup) const;
  /// It leaves its results on the CPU, so a GPU's work is done when it returns.
  virtual void run() = 0;

  const Compute compute;
  protocol::ModelInfo facts;

 private:
  c10::InferenceMode no_gradients_;
  int threads_;
};

/// `from_pretrained` computes in the type that the config names, else in that of the weights.
[[nodiscard]] std::optional<std::string> declared_precision(const ConfigFile& config);
[[nodiscard]] std::string precision_of(const checkpoint::Checkpoint& file);

[[nodiscard]] std::string architecture_in(const ConfigFile& config);
/// Throws if the checkpoint has a tensor that no layer took, outside the family's heads.
void check_all_taken(const Weights& weights, const Family& family, const engines::TextSetup& setup);

[[nodiscard]] std::unique_ptr<worker::Model> load_pipeline(Described described, const worker::TimeStage& time_stage);
[[nodiscard]] std::unique_ptr<worker::Model> load_generator(Described described, const worker::TimeStage& time_stage);
[[nodiscard]] std::unique_ptr<worker::Model> load_fairseq(const protocol::LoadRequest& request,
                                                          const worker::TimeStage& time_stage);

}  // namespace wisdom::libtorch
