#include <algorithm>

#include "wisdom/backends/worker_command.hpp"
#include "wisdom/paired/ab.hpp"
#include "wisdom/system/repository.hpp"

namespace wisdom::paired {
namespace {

/// Code before the model, and a worker's script before its interpreter.
std::vector<fs::path> files_of(const Settings& settings) {
  const auto words = backends::own_command(settings);
  std::vector<fs::path> files(words.rbegin(), words.rend());
  for (const auto& named : {settings.script, settings.model, settings.onnx, settings.base_model, settings.tokenizer}) {
    if (named) files.emplace_back(*named);
  }
  std::erase_if(files, [](const fs::path& file) {
    std::error_code ignored;
    return !fs::exists(file, ignored);
  });
  return files;
}

std::optional<std::string> commit_of_side(const Settings& side, const Settings& other,
                                          const std::optional<std::string>& here) {
  const auto others = files_of(other);
  for (const auto& file : files_of(side)) {
    if (std::ranges::count(others, file) == 0) return system::commit_at(file);
  }
  return side.script ? system::commit_at(*side.script) : here;
}

}  // namespace

std::array<std::optional<std::string>, 2> commits_of(const Plan& plan, const std::optional<std::string>& here) {
  const auto& [a, b] = plan.jobs;
  return {commit_of_side(a.settings, b.settings, here), commit_of_side(b.settings, a.settings, here)};
}

}  // namespace wisdom::paired
