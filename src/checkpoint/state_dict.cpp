#include "state_dict.hpp"

#include <array>

#include <fmt/ranges.h>

namespace wisdom::checkpoint {
namespace {

using pickle::Kind;
using pickle::Value;

// A pickle can repeat a long name or a large object at the cost of two bytes.
constexpr std::size_t kMaxEntries = 100'000;
constexpr std::size_t kMaxNameBytes = 1'024;
constexpr std::size_t kMaxNodeAttributes = 16;
constexpr std::size_t kKeysShown = 8;

// Where Lightning, PyTorch's tutorials, fairseq and DeepSpeed put the model in a training checkpoint.
constexpr std::array<std::string_view, 4> kModelKeys{"state_dict", "model_state_dict", "model", "module"};
constexpr std::array<std::string_view, 3> kHyperParameterKeys{"hyper_parameters", "hparams", "module_arguments"};

/// The entries whose keys are text.
std::vector<pickle::Entry> named_entries(const Value& dict, const fs::path& path) {
  auto entries = dict.entries();
  if (entries.size() > kMaxEntries) {
    throw unsupported(path, fmt::format("one of its dicts is over the limit of {} entries", kMaxEntries));
  }
  std::erase_if(entries, [](const auto& entry) { return entry.key->kind != Kind::text; });
  for (const auto& [key, value] : entries) {
    if (key->text.size() <= kMaxNameBytes) continue;
    throw unsupported(path, fmt::format("the name {} is over the limit of {} bytes", quote(key->text), kMaxNameBytes));
  }
  return entries;
}

void refuse_module(const Value& value, const fs::path& path) {
  if (value.attribute("_modules") == nullptr) return;
  throw unsupported(path, "it holds a whole pickled module, which only its own Python code can load");
}

const Value& find_weights(const Value& saved, const fs::path& path) {
  refuse_module(saved, path);
  for (const auto key : kModelKeys) {
    const auto* model = saved.find(key);
    if (model == nullptr) continue;
    refuse_module(*model, path);
    if (!model->entries().empty()) return *model;
  }
  return saved;  // NOLINT(bugprone-return-const-ref-from-parameter): the pickle owns every value.
}

Error no_weights(const Value& weights, const fs::path& path) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : named_entries(weights, path)) {
    keys.push_back(keys.size() < kKeysShown ? quote(key->text) : "…");
    if (keys.size() > kKeysShown) break;
  }
  if (keys.empty()) return unsupported(path, "it holds no state dict");
  return unsupported(path, fmt::format("it holds no state dict: none of {} is a tensor", fmt::join(keys, ", ")));
}

/// omegaconf wraps each value in a node.
const Value& node_value(const Value& value) {
  const auto* state = value.state;
  const bool is_node = state != nullptr && state->kind == Kind::dict && state->items.size() <= 2 * kMaxNodeAttributes;
  const auto* inner = is_node ? state->find("_val") : nullptr;
  return *(inner == nullptr ? &value : inner);
}

/// They are a dict, an omegaconf container or an `argparse.Namespace`.
std::map<std::string, std::int64_t> whole_numbers(const Value& parameters, const fs::path& path) {
  const auto* dict = parameters.attribute("_content");
  if (dict == nullptr && !parameters.keyed) dict = parameters.attributes();
  std::map<std::string, std::int64_t> numbers;
  for (const auto& [key, value] : named_entries(dict == nullptr ? parameters : *dict, path)) {
    if (const auto& number = node_value(*value); number.kind == Kind::integer) {
      numbers[std::string(key->text)] = number.integer;
    }
  }
  return numbers;
}

}  // namespace

Checkpoint read_state_dict(const Value& saved, const FindStorage& find_storage, const fs::path& path) {
  Checkpoint checkpoint;
  const auto& weights = find_weights(saved, path);
  for (const auto& [key, value] : named_entries(weights, path)) {
    // A quantised layer keeps its weights in a tuple, which would pass for bookkeeping.
    if (key->text.ends_with("_packed_params")) throw quantised(path, key->text);
    if (auto tensor = read_tensor(key->text, *value, find_storage, path)) {
      checkpoint.tensors.insert_or_assign(std::string(key->text), std::move(*tensor));
    }
  }
  if (checkpoint.tensors.empty()) throw no_weights(weights, path);
  for (const auto key : kHyperParameterKeys) {
    if (const auto* parameters = saved.find(key)) checkpoint.hyper_parameters.merge(whole_numbers(*parameters, path));
  }
  return checkpoint;
}

}  // namespace wisdom::checkpoint
