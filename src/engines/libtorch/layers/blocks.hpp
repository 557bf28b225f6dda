#pragma once

#include <memory>
#include <optional>

#include "layers/attention.hpp"
#include "layers/linear.hpp"
#include "layers/norm.hpp"
#include "layers/rotary.hpp"

/// The halves of a transformer's layer, each with its residual and its norm. Every family is built from these.
namespace wisdom::libtorch {

enum class NormPlacement {
  before,  ///< x + f(norm(x))
  after,   ///< norm(x + f(x))
};

struct AttentionBlock {
  /// Self-attention, where `project` gives queries, keys and values. With a cache, `mask` names the cache's rows.
  [[nodiscard]] at::Tensor operator()(const at::Tensor& hidden, const AttentionMask& mask,
                                      KeyValueCache* cache = nullptr) const;
  /// Attention to another stack's keys and values, where `project` gives the queries alone.
  [[nodiscard]] at::Tensor across(const at::Tensor& hidden, const at::Tensor& keys_values,
                                  const AttentionMask& mask) const;

  Linear project;
  std::optional<Norm> query_norm, key_norm;  ///< For each head.
  std::shared_ptr<Rotary> rotary;            ///< Optional.
  Attention attention;
  Linear out;
  std::optional<Norm> norm;
  NormPlacement norm_placement = NormPlacement::after;
};

/// activation(the first half of a row) × its second half
class Gate {
 public:
  Gate(const Compute& compute, Activation activation) : activation_(activation), packed_(compute.packed) {}

  [[nodiscard]] at::Tensor operator()(const at::Tensor& input) const;

 private:
  Activation activation_;
  bool packed_;
};

struct FeedForwardBlock {
  [[nodiscard]] at::Tensor operator()(const at::Tensor& hidden) const;

  Linear expand;
  std::optional<Gate> gate;
  Linear contract;
  std::optional<Norm> norm;
  NormPlacement norm_placement = NormPlacement::after;
};

/// Self-attention, then feed-forward.
struct Layer {
  /// Of the last layer, a head needs only some rows: if `kept` isn't empty, it returns those.
  [[nodiscard]] at::Tensor operator()(const at::Tensor& hidden, const AttentionMask& mask,
                                      std::span<const std::int64_t> kept = {}, KeyValueCache* cache = nullptr) const;

  std::string name;  ///< In a profile.
  AttentionBlock attention;
  FeedForwardBlock feed_forward;
};

}  // namespace wisdom::libtorch
