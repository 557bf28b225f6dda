#include "journal.hpp"

#include "wisdom/core/digest.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::bisect {

Journal::Journal(std::span<const std::string> identity)
    : file_(fs::absolute(user_cache_folder()) / "wisdom-bench" / "bisect" / (digest(identity) + ".json")) {
  make_folder(file_.parent_path());
  if (!fs::exists(file_)) return;
  try {
    const auto json = read_json(file_, Fault::input);
    json.at("figure").get_to(figure_);
    for (const auto& entry : json.at("trials"))
      entry.at("log_ratios").get_to(trials_[{entry.at("kind"), entry.at("from"), entry.at("to")}]);
  } catch (const std::exception& error) {
    throw Error(Fault::input, "cannot go on from " + file_.string(), describe(error), "Delete it, to begin again.");
  }
}

const stats::Values* Journal::find(const Trial& trial) const {
  const auto found = trials_.find(trial);
  return found == trials_.end() ? nullptr : &found->second;
}

void Journal::keep(const Trial& trial, std::string_view figure, const stats::Values& log_ratios) {
  figure_ = figure;
  trials_[trial] = log_ratios;
  Json json{{"figure", figure_}};
  for (const auto& [one, ratios] : trials_)
    json["trials"].push_back({{"kind", one.kind}, {"from", one.from}, {"to", one.to}, {"log_ratios", ratios}});
  write_file(file_, dump_json(json));
}

void Journal::remove() const { fs::remove(file_); }

}  // namespace wisdom::bisect
