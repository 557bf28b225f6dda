#include "wisdom/checkpoint/fairseq.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "formats.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::checkpoint {
namespace {

using pickle::Kind;
using pickle::Value;

// A pickle can repeat a large value, or hold itself, at the cost of two bytes.
constexpr std::size_t kMaxSettings = 2'000;
constexpr std::size_t kMaxTextBytes = 256;
constexpr std::size_t kMaxListed = 16;
constexpr std::size_t kMaxNodeItems = 32;
constexpr std::size_t kMaxReferences = 1'000;

Error not_fairseq(const fs::path& path, std::string_view cause) {
  return {Fault::model_files, fmt::format("{} is no fairseq checkpoint", path.string()), cause,
          "Name a file that fairseq-train saved. For another model, leave out fairseq's flags and give --base-model."};
}

/// omegaconf wraps each value and each container in a node.
const Value* unwrapped(const Value* value) {
  const auto* state = value->state;
  if (state == nullptr || state->kind != Kind::dict || state->items.size() > kMaxNodeItems) return value;
  for (const auto* name : {"_val", "_content"}) {
    if (const auto* inner = state->find(name)) return inner;
  }
  return value;
}

bool is_mapping(const Value& value) { return value.keyed || value.attributes() != nullptr; }

bool is_short_text(const Value& value) {
  return value.kind == Kind::text && value.text.size() <= kMaxTextBytes && !find_invalid_utf8(value.text);
}

Json scalar(const Value& value) {
  switch (value.kind) {
    case Kind::none:
      return {};
    case Kind::boolean:
      return value.integer != 0;
    case Kind::integer:
      return value.integer;
    case Kind::real:
      return std::isfinite(value.real) ? Json(value.real) : Json("<not finite>");
    case Kind::text:
      if (value.text == "???") return {};  // omegaconf's mark of a missing value.
      if (!is_short_text(value)) return "<text>";
      return value.text;
    default:
      return "<object>";
  }
}

class Reader {
 public:
  Reader(const Value& saved, const fs::path& path) : saved_(members(saved, path)), path_(path) {}

  Json read() && {
    if (const auto* args = find(saved_, "args")) {
      add(*args, "");
    } else if (const auto* model = follow("model")) {
      add(*model, "");
      if (const auto* name = follow("model._name")) settings_["arch"] = plain(*name);
      add_task();
    }
    if (settings_.empty()) throw not_fairseq(path_, "it has neither `args` nor `cfg.model`");
    return std::move(settings_);
  }

 private:
  using Members = std::map<std::string_view, const Value*>;

  /// Of a dict, an omegaconf container or an `argparse.Namespace`.
  static Members members(const Value& mapping, const fs::path& path) {
    const auto* dict = mapping.keyed ? &mapping : mapping.attributes();
    if (dict == nullptr) return {};
    if (dict->items.size() > 2 * kMaxSettings) {
      throw unsupported(path, fmt::format("one of its dicts is over the limit of {} entries", kMaxSettings), "");
    }
    Members found;
    for (std::size_t at = 0; at + 1 < dict->items.size(); at += 2) {
      const auto& key = *dict->items[at];
      if (is_short_text(key)) found[key.text] = unwrapped(dict->items[at + 1]);
    }
    return found;
  }

  /// Null for None as well.
  static const Value* find(const Members& among, std::string_view name) {
    const auto found = among.find(name);
    return found == among.end() || found->second->kind == Kind::none ? nullptr : found->second;
  }

  /// `cfg`'s value at a path such as "model.decoder.embed_dim", or null.
  const Value* follow(std::string_view dotted) {
    const auto* value = find(saved_, "cfg");
    while (value != nullptr && !dotted.empty()) {
      if (++references_ > kMaxReferences) throw damaged(path_, "its settings refer to each other without end");
      const auto name = dotted.substr(0, dotted.find('.'));
      dotted.remove_prefix(std::min(dotted.size(), name.size() + 1));
      value = find(members(*value, path_), name);
    }
    return value;
  }

  Json plain(const Value& setting) {
    const auto* value = &setting;
    while (value->kind == Kind::text && value->text.starts_with("${") && value->text.ends_with('}')) {
      value = follow(value->text.substr(2, value->text.size() - 3));
      if (value == nullptr) return {};
    }
    // A member of an enumeration is saved as a call of its class on its value.
    if (value->kind == Kind::object && value->arguments->items.size() == 1) return scalar(*value->arguments->items[0]);
    const bool is_list = value->kind == Kind::list || value->kind == Kind::tuple;
    if (!is_list || value->items.size() > kMaxListed) return scalar(*value);
    auto list = Json::array();
    for (const auto* item : value->items) list.push_back(scalar(*unwrapped(item)));
    return list;
  }

  void add(const Value& mapping, const std::string& prefix) {
    const auto all = members(mapping, path_);
    for (const auto& [name, value] : all) settings_[prefix + std::string(name)] = plain(*value);
    if (!prefix.empty()) return;
    // Last, since fairseq may have saved flat defaults beside the nested values that it used.
    for (const auto* name : {"encoder", "decoder", "quant_noise"}) {
      if (const auto* group = find(all, name); group != nullptr && is_mapping(*group)) {
        settings_.erase(name);
        add(*group, fmt::format("{}_", name));
      }
    }
  }

  void add_task() {
    for (const auto& [key, place] : {std::pair{"task", "task.task"},
                                     {"task", "task._name"},
                                     {"source_lang", "task.source_lang"},
                                     {"target_lang", "task.target_lang"}}) {
      if (const auto* value = follow(place)) settings_[key] = plain(*value);
    }
  }

  Members saved_;
  const fs::path& path_;
  Json settings_ = Json::object();
  std::size_t references_ = 0;
};

}  // namespace

Json read_fairseq_settings(const fs::path& path) {
  Json settings;
  if (!read_saved(path, [&](const Value& saved) { settings = Reader(saved, path).read(); })) {
    throw not_fairseq(path, "`torch.save` did not write it");
  }
  return settings;
}

}  // namespace wisdom::checkpoint
