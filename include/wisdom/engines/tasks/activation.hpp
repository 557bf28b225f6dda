#pragma once

namespace wisdom::engines {

enum class Activation { none, gelu, gelu_tanh, relu, silu, tanh };

}  // namespace wisdom::engines
