#include "wisdom/analysis/case_names.hpp"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/core/units.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::analysis {
namespace {

/// In the order of a name. They are told wherever they differ; other settings, where one model's cases differ in them.
constexpr auto kLeading = std::to_array<std::string_view>({"backend", "precision", "device", "threads", "batch"});
constexpr std::size_t kLongestValue = 32;

/// An id is a model or a name of the user's, and then the settings that were given.
struct Spelt {
  std::string id, head;
  std::map<std::string_view, std::string> values;

  [[nodiscard]] std::string value(std::string_view key) const { return values.contains(key) ? values.at(key) : ""; }
};

const settings::Option* option_at(std::string_view rest) {
  const auto name = rest.substr(0, rest.find('='));
  const auto all = settings::options();
  const auto found = std::ranges::find(all, name, &settings::Option::name);
  return found == all.end() || name.size() == rest.size() ? nullptr : &*found;
}

Spelt read_id(const std::string& id) {
  Spelt spelt{id};
  auto* open = &spelt.head;
  for (std::size_t at = 0; at < id.size(); ++at) {
    const auto* option = id[at] == ' ' ? option_at(std::string_view(id).substr(at + 1)) : nullptr;
    if (option == nullptr || spelt.values.contains(option->name)) {
      *open += id[at];
      continue;
    }
    open = &spelt.values[option->name];
    at += option->name.size() + 1;
  }
  return spelt;
}

/// A long text without the whole words at its ends that its rivals have too.
std::string differing_part(const std::string& text, const std::set<std::string>& rivals) {
  if (text.size() <= kLongestValue) return text;
  auto start = text.size(), end = text.size();
  for (const auto& rival : rivals) {
    if (rival.empty() || rival == text) continue;
    start = std::min<std::size_t>(start, std::ranges::mismatch(text, rival).in1 - text.begin());
    end = std::min<std::size_t>(
        end, std::ranges::mismatch(text.rbegin(), text.rend(), rival.rbegin(), rival.rend()).in1 - text.rbegin());
  }
  if (start == text.size()) return text;
  const auto first = start == 0 ? 0 : text.find_last_of("/ ", start - 1) + 1;
  const auto last = text.find(' ', std::max(text.size() - end, start));
  return fmt::format("{}{}{}", first > 0 ? "…" : "", text.substr(first, last - first), last < text.size() ? "…" : "");
}

std::string phrase(std::string_view key, const std::string& value) {
  if (key == "backend") {
    const auto all = backends::all();
    const auto known = std::ranges::find(all, value, &backends::Backend::name);
    return known != all.end() && known->is_native() ? "native" : value;
  }
  if (key == "precision" || key == "device" || key == "model" || key == "script" || key == "env") return value;
  if (key == "threads") return value + (value == "1" ? " thread" : " threads");
  if (key == "length") return value + (value == "1" ? " token" : " tokens");
  if (value == "true" || value == "false") return fmt::format("{}{}", value == "true" ? "" : "no ", key);
  return fmt::format("{} {}", key, value);
}

using Spellings = std::vector<const Spelt*>;
using ValuesByKey = std::map<std::string_view, std::set<std::string>>;

/// Of each setting that one of them has. An empty value is its absence.
ValuesByKey values_in(const Spellings& group) {
  ValuesByKey values;
  for (const auto* spelt : group) {
    for (const auto& setting : spelt->values) values[setting.first];
  }
  for (auto& [key, seen] : values) {
    for (const auto* spelt : group) seen.insert(spelt->value(key));
  }
  return values;
}

/// `alone` has nothing to differ from, so all its leading settings are told. The details only say how a back end gets
/// at the model.
std::string name_in(const Spelt& spelt, std::string head, const ValuesByKey& of_all, const ValuesByKey& of_model,
                    bool alone, bool details) {
  std::vector<std::string> parts;
  if (!head.empty()) parts.push_back(std::move(head));
  for (bool after_backend = false; const auto key : kLeading) {
    const bool told = spelt.values.contains(key) && (alone || of_all.at(key).size() > 1);
    if (told && after_backend && key == "precision") {
      parts.back() += " " + spelt.value(key);
    } else if (told) {
      parts.push_back(phrase(key, spelt.value(key)));
    }
    after_backend = told && key == "backend";
  }
  for (const auto& [key, value] : spelt.values) {
    const bool detail = settings::option_named(key).has(settings::Trait::backend_detail) && key != "script";
    if (std::ranges::count(kLeading, key) == 0 && of_model.at(key).size() > 1 && (details || !detail))
      parts.push_back(phrase(key, differing_part(value, of_model.at(key))));
  }
  return parts.empty() ? "defaults" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

CaseNames::CaseNames(const std::vector<std::string>& ids) {
  std::vector<Spelt> spelts;
  for (const auto& id : std::set(ids.begin(), ids.end())) spelts.push_back(read_id(id));
  Spellings all;
  std::map<std::string, Spellings> by_head;
  std::set<std::string> heads;
  for (const auto& spelt : spelts) {
    by_head[spelt.head].push_back(all.emplace_back(&spelt));
    heads.insert(spelt.head);
  }
  const auto of_all = values_in(all);
  std::map<std::string, int> uses;
  for (const auto& [head, group] : by_head) {
    const auto of_model = values_in(group);
    const bool alone = all.size() == 1;
    const auto shown = heads.size() == 1                 ? std::string(alone ? head : "")
                       : head.size() > 2 * kLongestValue ? differing_part(head, heads)
                                                         : head;
    std::map<std::string, int> ties;
    for (const auto* spelt : group) ++ties[names_[spelt->id] = name_in(*spelt, shown, of_all, of_model, alone, false)];
    for (const auto* spelt : group) {
      auto& name = names_[spelt->id];
      if (ties[name] > 1) name = name_in(*spelt, shown, of_all, of_model, alone, true);
      ++uses[name];
    }
  }
  std::erase_if(names_, [&](const auto& named) { return uses[named.second] > 1; });
}

std::string CaseNames::operator()(const std::string& id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? id : found->second;
}

}  // namespace wisdom::analysis
