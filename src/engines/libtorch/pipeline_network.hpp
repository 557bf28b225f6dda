#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "models/family.hpp"
#include "wisdom/engines/tasks/network.hpp"

namespace wisdom::libtorch {

/// A transformer from weights. Its head runs on the device, and only the head's output is copied to the host.
class PipelineNetwork final : public engines::Network {
 public:
  /// `family` outlives the network.
  PipelineNetwork(Weights weights, const Family& family);

  void add_pooling(std::span<const engines::Pooling> poolings) override;
  void add_dense(const engines::DenseModule& module) override;
  void add_normalize() override;
  void add_classifier(const Dimension& labels) override;
  void add_token_classifier(const Dimension& labels) override;
  Dimension add_masked_lm() override;
  [[nodiscard]] bool keep_logits(std::span<const std::int64_t> ids) override;
  [[nodiscard]] engines::Training read_training() override;
  [[nodiscard]] bool lacks_second_segment() const override { return family_.segments && family_.segments->size < 2; }

  /// Once the head is whole.
  [[nodiscard]] Weights release_weights();
  /// After the task's `prepare`, and before that of those weights.
  void prepare(Weights& weights, protocol::ModelInfo& info);

  void set_batch(std::span<const engines::TokenizedInput> inputs) override;
  void forward() override;
  [[nodiscard]] engines::Rows output(std::size_t input) const override;
  void parallel_for(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) const override;

 private:
  void add_tokens(const text::Encoding& sentence, engines::TokenRange read);
  [[nodiscard]] at::Tensor pool(const at::Tensor& hidden) const;

  const Family& family_;
  std::optional<Weights> weights_;         ///< Until `release_weights`.
  std::vector<Weights> dense_weights_;     ///< Until `prepare`.
  std::vector<std::int64_t> kept_logits_;  ///< Until `prepare`.

  Transformer transformer_;
  std::vector<engines::Pooling> poolings_;
  bool reads_all_ = false;         ///< Whatever the task asks for.
  std::int64_t pooled_width_ = 0;  ///< After the Dense modules so far.
  std::optional<LanguageHead> masked_lm_;
  Head head_;

  std::vector<engines::TokenRange> read_;  ///< Of each input.
  Tokens tokens_;
  std::vector<std::size_t> first_rows_;  ///< Of each input in `result_`, and then the number of rows.
  at::Tensor result_;
};

}  // namespace wisdom::libtorch
