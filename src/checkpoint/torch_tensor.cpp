#include "torch_tensor.hpp"

#include <algorithm>

#include <fmt/ranges.h>

namespace wisdom::checkpoint {
namespace {

using pickle::Kind;
using pickle::Value;

constexpr std::size_t kMaxKeyBytes = 256;
constexpr int kMaxWrappers = 8;

bool is_size(const Value* value) { return value->kind == Kind::integer && value->integer >= 0; }

/// A call of one of PyTorch's functions that make a tensor.
struct Rebuild {
  std::string_view function;
  std::span<const Value* const> arguments;
};

std::optional<Rebuild> as_rebuild(const Value* callee, const Value* arguments) {
  if (callee == nullptr || !callee->module.starts_with("torch") || !callee->text.starts_with("_rebuild_")) return {};
  return Rebuild{callee->text, arguments->items};
}

class TensorReader {
 public:
  TensorReader(std::string_view name, const fs::path& path) : name_(name), path_(path) {}

  [[nodiscard]] TensorView read(const Rebuild& outermost, const FindStorage& find_storage) const {
    const auto call = unwrap(outermost);
    const auto& element = check_plain(call);
    const auto id = *read_storage_id(*call.arguments[0], path_);
    const auto storage = find_storage(id, element);
    if (storage.bytes.size() < id.size_bytes()) {
      throw damaged(path_, about(fmt::format("needs a storage of {} bytes, but the file's has {}", id.size_bytes(),
                                             storage.bytes.size())));
    }
    TensorView tensor{element.dtype, std::string(element.name), sizes(*call.arguments[2]), sizes(*call.arguments[3])};
    if (tensor.shape.size() != tensor.strides.size()) throw malformed();
    tensor.bytes = reached(tensor, call.arguments[1]->integer, element, viewed(id, storage.bytes));
    tensor.mapped = storage.owner == nullptr;
    return tensor;
  }

 private:
  [[nodiscard]] std::string about(std::string_view fault) const {
    return fmt::format("tensor {} {}", quote(name_), fault);
  }

  [[nodiscard]] Error malformed() const { return damaged(path_, about("is not described as PyTorch describes one")); }

  /// Parameters, subclasses and tensors with attributes wrap a plain tensor.
  [[nodiscard]] Rebuild unwrap(Rebuild call) const {
    for (int depth = 0; depth < kMaxWrappers; ++depth) {
      std::optional<Rebuild> inner;
      if (call.function.starts_with("_rebuild_parameter")) {
        if (!call.arguments.empty()) inner = as_rebuild(call.arguments[0]->callee, call.arguments[0]->arguments);
      } else if (call.function.starts_with("_rebuild_from_type")) {
        if (call.arguments.size() >= 3) inner = as_rebuild(call.arguments[0], call.arguments[2]);
      } else {
        return call;
      }
      if (!inner) break;
      call = *inner;
    }
    throw malformed();
  }

  /// Returns the type of its elements.
  [[nodiscard]] const Element& check_plain(const Rebuild& call) const {
    const auto& [function, arguments] = call;
    if (function == "_rebuild_qtensor") throw quantised(path_, name_);
    const bool has_dtype = function == "_rebuild_tensor_v3";
    if (!has_dtype && function != "_rebuild_tensor_v2" && function != "_rebuild_tensor") {
      throw unsupported(path_, about(fmt::format("is not a plain dense tensor: it is made by {}", quote(function))),
                        "Save dense weights that hold their values, from the CPU or a GPU.");
    }
    if (arguments.size() < (has_dtype ? 7U : 4U) || !is_size(arguments[1])) throw malformed();
    // Its metadata are the flags of a lazy negation or conjugation, under which the bytes are not the values.
    if (const std::size_t flags = has_dtype ? 7 : 6; arguments.size() > flags && !arguments[flags]->items.empty()) {
      throw unsupported(path_, about("is a negated or conjugated view"), "Save a `.clone()` of it.");
    }
    const auto id = read_storage_id(*arguments[0], path_);
    if (!id) throw malformed();
    const auto* element = has_dtype ? find_element(&Element::name, arguments[6]->text) : id->element;
    if (element == nullptr || element->bytes() == 0) {
      throw unsupported(path_, about("has the unknown dtype " + quote(arguments[6]->text)),
                        "Use weights in float32, float16 or bfloat16.");
    }
    return *element;
  }

  [[nodiscard]] std::vector<std::int64_t> sizes(const Value& tuple) const {
    if (tuple.items.size() > kMaxDimensions) {
      throw unsupported(path_, about(fmt::format("is over the limit of {} dimensions", kMaxDimensions)));
    }
    if (tuple.kind != Kind::tuple || !std::ranges::all_of(tuple.items, is_size)) throw malformed();
    std::vector<std::int64_t> numbers;
    numbers.reserve(tuple.items.size());
    for (const auto* item : tuple.items) numbers.push_back(item->integer);
    return numbers;
  }

  [[nodiscard]] Bytes viewed(const StorageId& id, Bytes storage) const {
    if (id.view == nullptr) return storage.first(id.size_bytes());
    const auto& view = id.view->items;
    if (view.size() != 3 || !is_size(view[1]) || !is_size(view[2])) throw malformed();
    const auto offset = static_cast<std::uint64_t>(view[1]->integer);
    const auto count = static_cast<std::uint64_t>(view[2]->integer);
    if (offset + count > id.count) throw damaged(path_, about("reaches outside its storage"));
    return storage.subspan(offset * id.element->bytes(), count * id.element->bytes());
  }

  [[nodiscard]] Bytes reached(const TensorView& tensor, std::int64_t offset, const Element& element,
                              Bytes storage) const {
    const auto count = count_elements(tensor.shape);
    if (!count) throw damaged(path_, about(fmt::format("has the impossible shape {}", tensor.shape)));
    if (*count == 0) return {};
    const auto available = storage.size() / element.bytes();
    std::int64_t last = offset;
    bool overflows = false;
    for (std::size_t axis = 0; axis < tensor.shape.size() && !overflows; ++axis) {
      std::int64_t span = 0;
      overflows = __builtin_mul_overflow(tensor.shape[axis] - 1, tensor.strides[axis], &span) ||
                  __builtin_add_overflow(last, span, &last);
    }
    if (overflows || std::cmp_greater_equal(last, available)) {
      throw damaged(path_,
                    about(fmt::format("reaches outside its storage of {} elements: offset {}, shape {}, strides {}",
                                      available, offset, tensor.shape, tensor.strides)));
    }
    return storage.subspan(static_cast<std::size_t>(offset) * element.bytes(),
                           static_cast<std::size_t>(last - offset + 1) * element.bytes());
  }

  std::string_view name_;
  const fs::path& path_;
};

}  // namespace

std::optional<StorageId> read_storage_id(const Value& value, const fs::path& path) {
  if (value.kind != Kind::persistent) return std::nullopt;
  // ("storage", class, key, device, count), and in the legacy layout a view or None.
  const auto& fields = value.arguments->items;
  if (fields.empty() || fields[0]->text != "storage") return std::nullopt;
  if (fields.size() < 5 || fields[2]->kind != Kind::text || fields[2]->text.size() > kMaxKeyBytes ||
      !is_size(fields[4]) || !count_elements({&fields[4]->integer, 1})) {
    throw damaged(path, "a storage is not described as PyTorch describes one");
  }
  const auto* element = find_element(&Element::storage_class, fields[1]->text);
  if (element == nullptr) {
    throw unsupported(path, "it has a storage of the unknown class " + quote(fields[1]->text),
                      "Use weights in float32, float16 or bfloat16.");
  }
  return StorageId{fields[2]->text, static_cast<std::uint64_t>(fields[4]->integer), element,
                   fields.size() > 5 && fields[5]->kind != Kind::none ? fields[5] : nullptr};
}

std::optional<TensorView> read_tensor(std::string_view name, const Value& value, const FindStorage& find_storage,
                                      const fs::path& path) {
  const auto call = as_rebuild(value.callee, value.arguments);
  if (!call) return std::nullopt;
  return TensorReader(name, path).read(*call, find_storage);
}

}  // namespace wisdom::checkpoint
