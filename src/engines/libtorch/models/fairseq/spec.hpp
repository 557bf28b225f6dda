#pragma once

#include <string>

#include "generation/beam_search.hpp"
#include "wisdom/engines/tasks/config_file.hpp"
#include "wisdom/protocol/messages.hpp"
#include "wisdom/text/fairseq.hpp"

namespace wisdom::libtorch::fairseq {

inline constexpr std::string_view kUseItAsSaved =
    "Use the checkpoint as fairseq saved it, with the dictionaries that it was trained with: see --data.";

inline constexpr std::int32_t kPadding = 1, kEnd = 2, kUnknown = 3;

enum class Positions { sinusoidal, learned, none };

/// The encoder or the decoder.
struct StackSpec {
  std::string name;  ///< As its weights start.
  engines::Dimension width, inner_width;
  engines::Dimension vocabulary;  ///< Known once the dictionary is read.
  engines::Dimension positions;   ///< The most tokens that it takes.
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  Positions position_kind = Positions::sinusoidal;
  bool norm_first = false;
  bool final_norm = false;  ///< Unless the weights' version is older than that.
};

/// What the checkpoint's settings and the flags say together.
struct Spec {
  std::string architecture;
  StackSpec encoder, decoder;
  engines::Activation activation = engines::Activation::relu;
  bool scales_embeddings = true;
  bool norms_embeddings = false;
  bool shares_output = false;  ///< Whether the output layer is the decoder's embedding.
  bool shares_all = false;     ///< Whether the encoder's is too.
  text::FairseqTextOptions text;
  SearchLimits search;
};

/// Refuses by name every option that changes the network in a way that we don't implement.
[[nodiscard]] Spec read_spec(const protocol::LoadRequest& request);

}  // namespace wisdom::libtorch::fairseq
