#pragma once

#include "wisdom/protocol/messages.hpp"

namespace wisdom::inputs {

/// Whether `--input` or `--shape` is given, or the model is a graph's file with no tokenizer beside it or named.
[[nodiscard]] bool takes_tensors(const Settings& settings);

/// The one input of such a model. Its text changes whenever its values do. Throws `Fault::input`.
[[nodiscard]] protocol::Input read_tensor_input(const Settings& settings);

/// A .npy, PNG or JPEG file, told by its content, or a table of numbers in a .csv or .tsv file. Throws `Fault::input`.
[[nodiscard]] protocol::Tensor read_tensor(const fs::path& path, const std::optional<std::string>& encoding = {});

}  // namespace wisdom::inputs
