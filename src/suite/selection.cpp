#include "wisdom/suite/selection.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "matrix.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::suite {
namespace {

bool passes(const Planned& planned, const std::string& key, const std::string& value) {
  if (key.empty()) return planned.job.id.find(value) != std::string::npos;
  if (planned.labels.contains(key)) return planned.labels.at(key) == value;
  const bool is_setting = std::ranges::count(settings::options(), key, &settings::Option::name) > 0;
  return is_setting && Pattern(Json{{key, value}}).matches(planned.job.settings);
}

}  // namespace

std::vector<std::size_t> number_models(std::span<const Planned> cases) {
  std::map<std::string_view, std::size_t> known;
  std::vector<std::size_t> numbers;
  numbers.reserve(cases.size());
  for (const auto& planned : cases)
    numbers.push_back(known.emplace(subject(planned.job.settings), known.size()).first->second);
  return numbers;
}

record::Shard keep_shard(std::vector<Planned>& cases, std::string_view text) {
  record::Shard shard;
  int index = 0;
  char slash = 0;
  std::istringstream stream{std::string(text)};
  if (!(stream >> index >> slash >> shard.count) || !stream.eof() || slash != '/' || index < 1 || index > shard.count ||
      shard.count > kMostShards) {
    throw bad_value("--shard", text, "Give I/N with I from 1 to N, as in 1/4.");
  }
  const auto models = number_models(cases);
  std::vector<std::string> ids;
  std::vector<Planned> kept;
  for (auto& planned : cases) {
    const auto model = static_cast<int>(models[ids.size()]);
    ids.push_back(planned.job.id);
    if (model % shard.count == index - 1) kept.push_back(std::move(planned));
  }
  cases = std::move(kept);
  shard.indices = {index};
  shard.suite = digest(ids);
  return shard;
}

void keep_only(std::vector<Planned>& cases, std::span<const std::string> filters) {
  std::map<std::string, std::vector<std::string>> choices;
  for (const auto& filter : filters) {
    // A whole id may hold "=" too, but after a space.
    const auto equals = filter.find('=');
    const bool keyed = equals != std::string::npos && std::ranges::any_of(cases, [&](const Planned& planned) {
                         const auto key = filter.substr(0, equals);
                         return planned.labels.contains(key) || key.find(' ') == std::string::npos;
                       });
    choices[keyed ? filter.substr(0, equals) : ""].push_back(keyed ? filter.substr(equals + 1) : filter);
  }
  std::erase_if(cases, [&](const Planned& planned) {
    return !std::ranges::all_of(choices, [&](const auto& choice) {
      return std::ranges::any_of(choice.second,
                                 [&](const std::string& value) { return passes(planned, choice.first, value); });
    });
  });
  if (!cases.empty()) return;
  throw Error(Fault::input, fmt::format("no case passes --only {}", fmt::join(filters, " --only ")),
              "--dry-run without --only lists them.");
}

}  // namespace wisdom::suite
