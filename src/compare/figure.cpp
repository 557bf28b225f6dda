#include "wisdom/compare/figure.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/record/figures.hpp"

namespace wisdom::compare {

std::span<const Figure> figures() {
  static const auto table = [] {
    constexpr double kLoadFloorNs = 10e6;
    std::vector<Figure> rows{{"latency", Quantity::time, 5e3, 0.05, record::sentence_latencies},
                             {"load", Quantity::time, kLoadFloorNs, 0.15, record::load_times},
                             {"memory", Quantity::size, 10e6, 0.05, record::peak_memory},
                             {"first_answer", Quantity::time, kLoadFloorNs, {}, record::first_answer_times},
                             {"gpu_memory", Quantity::size, 10e6, {}, record::peak_device_memory}};
    for (const auto stage : protocol::kStages) {
      rows.push_back({std::string(name_of(stage)), Quantity::time, 1e6, {}, [stage](const record::Case& result) {
                        return stage_times(result, stage);
                      }});
    }
    for (const auto name : protocol::kGenerationNames) {
      rows.push_back({std::string(name), Quantity::time, 5e3, {}, [name](const record::Case& result) {
                        return generation_times(result, name);
                      }});
    }
    rows.push_back({std::string(kTokenRateInverse), Quantity::time, 0, {}, record::mean_token_times});
    return rows;
  }();
  return table;
}

bool names_token_rate(std::string_view name) { return name == kTokenRate || name == "tokens-per-second"; }

const Figure& figure_named(std::string_view name, std::string_view flag) {
  std::string spelt(names_token_rate(name) ? kTokenRateInverse : name);
  std::ranges::replace(spelt, '-', '_');
  if (const auto found = std::ranges::find(figures(), spelt, &Figure::name); found != figures().end()) return *found;
  std::vector<std::string_view> names;
  for (const auto& figure : figures()) names.push_back(figure.name);
  names.push_back(kTokenRate);
  throw Error(Fault::input, fmt::format("{} names \"{}\", which is no figure", flag, name),
              fmt::format("Choose from: {}.", fmt::join(names, ", ")));
}

Unit unit_of(Quantity quantity, double value) {
  return quantity == Quantity::time ? time_unit(value) : size_unit(value);
}

std::string format(Quantity quantity, double value) { return unit_of(quantity, value).format(value); }

}  // namespace wisdom::compare
