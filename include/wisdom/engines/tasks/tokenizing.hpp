#pragma once

#include "wisdom/worker/engine.hpp"

namespace wisdom::engines {

/// For `--task tokenize`: the tokenizer alone.
[[nodiscard]] std::unique_ptr<worker::Model> load_tokenizing(const protocol::LoadRequest& request,
                                                             const worker::TimeStage& time_stage);

}  // namespace wisdom::engines
