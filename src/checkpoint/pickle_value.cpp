#include "wisdom/checkpoint/pickle.hpp"

namespace wisdom::checkpoint::pickle {

std::vector<Entry> Value::entries() const {
  std::vector<Entry> found;
  // Python 2 passes an OrderedDict's entries to its constructor, as a list of pairs.
  if (kind == Kind::object && callee->text == "OrderedDict" && arguments->items.size() == 1) {
    for (const auto* pair : arguments->items[0]->items) {
      if (pair->items.size() == 2) found.push_back({pair->items[0], pair->items[1]});
    }
  }
  for (std::size_t at = 0; keyed && at + 1 < items.size(); at += 2) found.push_back({items[at], items[at + 1]});
  return found;
}

const Value* Value::find(std::string_view key) const {
  const Value* last = nullptr;
  for (const auto& entry : entries()) {
    if (entry.key->kind == Kind::text && entry.key->text == key) last = entry.value;
  }
  return last;
}

const Value* Value::attributes() const {
  if (state == nullptr) return nullptr;
  if (state->kind == Kind::dict) return state;
  // A class with slots has the state (its dict or None, its slots).
  if (state->kind == Kind::tuple && state->items.size() == 2) {
    for (const auto* part : state->items) {
      if (part->kind == Kind::dict) return part;
    }
  }
  return nullptr;
}

const Value* Value::attribute(std::string_view name) const {
  const auto* all = attributes();
  if (all == nullptr) return nullptr;
  const auto* found = all->find(name);
  return found == nullptr && all != state ? state->items[1]->find(name) : found;
}

}  // namespace wisdom::checkpoint::pickle
