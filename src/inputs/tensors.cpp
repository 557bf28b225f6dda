#include "wisdom/inputs/tensors.hpp"

#include <array>
#include <ranges>

#include <fmt/ranges.h>

#include "tensor_formats.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/graph/format.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::inputs {
namespace {

/// Each member of a batch is sent to the worker in full.
constexpr std::size_t kLargestBatchBytes = 256'000'000;

void refuse_text_settings(const Settings& settings) {
  const bool asked = !settings.input.empty() || !settings.shape.empty();
  if (const auto* option = first_not_for(settings, settings::Use::tensor_model)) {
    throw Error(
        Fault::input, fmt::format("--{} means nothing to a model that takes tensors", option->name),
        asked ? "--input and --shape make it one" : fmt::format("{} has no tokenizer beside it", *settings.model),
        asked ? "Leave out one or the other." : "Leave it out, or name a tokenizer with --base-model.");
  }
}

bool is_table(const fs::path& path) { return is_named_as_csv(path) || path == "-"; }

std::string describe(const std::string& name, const fs::path& path, const protocol::Tensor& tensor) {
  const std::array content{std::string(reinterpret_cast<const char*>(tensor.bytes.data()), tensor.bytes.size())};
  return fmt::format("{}={} ({} #{:.8})", name, path.filename().string(), protocol::shape_text(tensor.shape),
                     digest(content));
}

}  // namespace

bool takes_tensors(const Settings& settings) {
  if (!settings.input.empty() || !settings.shape.empty()) return true;
  // A script brings its own tokenizer.
  if (!settings.model || settings.tokenizer || settings.base_model || settings.script) return false;
  if (settings.serve || settings.url) return false;
  return !graph::format_of(*settings.model).empty() && !graph::tokenizer_beside(*settings.model);
}

protocol::Tensor read_tensor(const fs::path& path, const std::optional<std::string>& encoding) {
  if (is_table(path)) return read_csv(read_text_file(path, encoding, kLongestTensorRowBytes));
  const auto content = read_file(path, Fault::input, kLargestFileBytes);
  if (content.starts_with("\x93NUMPY")) return read_npy(content, path);
  if (content.starts_with("\x89PNG")) return read_png(content, path);
  if (content.starts_with("\xFF\xD8\xFF")) return read_jpeg(content, path);
  if (extension_of(path) != ".npz") refuse_packed_file(path, content);
  throw unusable(path, "it is no .npy, PNG or JPEG file, and its name doesn't end in .csv",
                 "Save the tensor with numpy.save.");
}

protocol::Input read_tensor_input(const Settings& settings) {
  refuse_text_settings(settings);
  protocol::Tensors tensors;
  std::map<std::string, std::string> descriptions;
  std::size_t bytes = 0;
  bool tables = false;
  for (const auto& text : settings.input) {
    const auto equals = text.find('=');
    const auto name = text.substr(0, equals);
    if (equals == std::string::npos || equals == 0 || equals + 1 == text.size() || tensors.contains(name)) {
      throw bad_value("--input", text, "Give each input's name once, with its file, as in image=cat.png.");
    }
    const fs::path path = text.substr(equals + 1);
    const auto& tensor = tensors[name] = read_tensor(path, settings.encoding);
    tables |= is_table(path);
    descriptions[name] = describe(name, path, tensor);
    bytes += tensor.bytes.size();
    if (bytes * static_cast<std::size_t>(settings.batch) > kLargestBatchBytes) {
      throw unusable(path,
                     fmt::format("a batch of the inputs is over the limit of {}", format_bytes(kLargestBatchBytes)),
                     "Use a smaller file or --batch.");
    }
  }
  if (settings.encoding && !tables) {
    throw Error(Fault::input, "--encoding has no file to read", "Leave it out: of tensors, only CSV and TSV are text.");
  }
  for (const auto& [name, shape] : protocol::parse_shapes(settings.shape)) {
    auto& description = descriptions.try_emplace(name, fmt::format("{}=seeded", name)).first->second;
    description += fmt::format(" as {}", protocol::shape_text(shape));
  }
  return {
      .text = descriptions.empty() ? "seeded" : fmt::format("{}", fmt::join(std::views::values(descriptions), ", ")),
      .tensors = std::make_shared<const protocol::Tensors>(std::move(tensors))};
}

}  // namespace wisdom::inputs
