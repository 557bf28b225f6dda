#include "wisdom/paired/checkout.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/backends/worker_command.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::paired {
namespace {

using PathField = std::optional<std::string> Settings::*;

std::vector<PathField> path_fields() {
  std::vector<PathField> fields;
  for (const auto& option : settings::options()) {
    if (option.has(settings::Trait::of_tree)) fields.push_back(std::get<PathField>(option.field));
  }
  return fields;
}

/// A link counts, wherever it leads.
bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

std::vector<fs::path> under(const fs::path& folder, std::vector<fs::path> paths) {
  for (auto& path : paths) path = folder / path;
  return paths;
}

/// "a.py", or "a.py and 3 more"
std::string first_and_more(const std::vector<std::string>& names) {
  return names.front() + (names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "");
}

std::vector<std::string> modules_within(const record::Case& result, const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& module : result.imported.value_or(record::Imported()).modules) {
    if (const auto name = path_within(folder, module.path)) names.push_back(*name);
  }
  return names;
}

}  // namespace

Checkout::Checkout(const system::Repository& repository, const system::Commit& commit, const runner::Job& job,
                   const std::optional<std::string>& setup, const std::optional<std::string>& other)
    : repository_(repository),
      commit_(commit),
      typed_(job.settings),
      tree_(repository, commit.hash),
      watch_(under(tree_.top(), repository.changed_files(commit.hash, other))),
      job_(job) {
  job_.directory = (tree_.top() / fs::current_path().lexically_relative(repository.top())).lexically_normal();
  make_folder(*job_.directory);
  if (setup) set_up(*setup);
  // Only now, or the set-up would write through a link into the user's own build.
  share_untracked();
  move_paths();
}

void Checkout::set_up(const std::string& command) const {
  auto shell = system::apart_from_git_hooks({"sh", "-c", command});
  shell.environment["WISDOM_BENCH_CHECKOUT"] = repository_.top();
  const InDirectory inside(*job_.directory);
  const auto [exit_code, output, timed_out] = system::run_limited(shell, typed_.timeout);
  if (exit_code == 0) return;
  const auto cause = !timed_out       ? fmt::format("its command exited with code {}", exit_code)
                     : typed_.timeout ? "it did not end within " + format_duration(*typed_.timeout)
                                      : "it printed nothing for " + format_duration(system::kLongestSilence);
  const auto* advice = timed_out ? "If it is only slow, raise --timeout."
                                 : "It runs in a fresh worktree, which has only the files that git tracks. "
                                   "$WISDOM_BENCH_CHECKOUT is your own checkout.";
  const auto log = record::log_without_credentials(output);
  throw UnfitCommit(fmt::format("cannot run --setup at {:.12}", commit_.hash), cause,
                    fmt::format("{}{}{}", advice, trim(log).empty() ? "" : "\n", trim(log)));
}

std::optional<fs::path> Checkout::in_repository(const fs::path& path) const {
  if (path.empty()) return std::nullopt;
  const auto absolute = fs::absolute(path).lexically_normal();
  if (auto inside = path_within(repository_.top(), absolute)) return inside;
  std::error_code unreadable;  // The way to the repository may lead through a link.
  const auto real = fs::is_directory(absolute, unreadable)
                        ? fs::canonical(absolute, unreadable)
                        : fs::weakly_canonical(absolute.parent_path(), unreadable) / absolute.filename();
  return path_within(repository_.top(), real);
}

void Checkout::share_untracked() {
  auto named = backends::own_command(typed_);
  std::vector<fs::path> scripts;
  for (const auto field : path_fields()) {
    if (typed_.*field) named.push_back(*(typed_.*field));
  }
  auto shared = repository_.untracked();
  for (const auto& name : named) {
    const auto path = in_repository(name);
    if (!path || !is_there(name) || is_there(tree_.top() / *path)) continue;
    if (name == typed_.script || backends::is_script(name)) {
      scripts.push_back(*path);
      notes_.push_back(fmt::format("{:.12} lacks {}, so it got a copy of the working tree's.", commit_.hash, name));
    } else if (repository_.tracks(*path)) {
      continue;
    }
    shared.push_back(*path);
  }
  // The folder that we are in was made empty, if git doesn't know it.
  scripts.push_back(fs::current_path().lexically_relative(repository_.top()));
  for (const auto& path : shared) share(path, scripts);
}

/// A script is copied, and the folders around it are made, since it may find its code from where it really lies.
void Checkout::share(const fs::path& path, std::span<const fs::path> scripts) {
  if (path.filename() == "__pycache__") return;
  const auto from = repository_.top() / path;
  const auto to = tree_.top() / path;
  const bool leads_to_script = std::ranges::any_of(
      scripts, [&](const fs::path& script) { return path_within(from, repository_.top() / script).has_value(); });
  if (leads_to_script && fs::is_directory(from) && !fs::is_symlink(from)) {
    for (const auto& entry : fs::directory_iterator(from)) share(path / entry.path().filename(), scripts);
    return;
  }
  std::error_code in_the_way;  // The commit may have a file where the checkout has a folder.
  if (fs::is_directory(to, in_the_way) && !fs::is_symlink(to, in_the_way)) own_folders_.push_back(path.string());
  // Nothing is made behind a link, which may lead into the user's checkout.
  if (is_there(to) || !path_within(tree_.top(), fs::weakly_canonical(to.parent_path(), in_the_way))) return;
  fs::create_directories(to.parent_path(), in_the_way);
  if (leads_to_script && !fs::is_directory(from)) {
    fs::copy_file(from, to, in_the_way);
  } else {
    fs::create_symlink(from, to, in_the_way);
  }
}

std::string Checkout::moved(const std::string& path) const {
  const bool absolute = path.starts_with('/');
  const auto inside = in_repository(path);
  if (inside && (absolute || path.starts_with(".."))) return (tree_.top() / *inside).lexically_normal();
  return !inside && !absolute && is_there(path) ? fs::absolute(path).string() : path;
}

/// As in "--weights=/repo/w.bin" and "PYTHONPATH=/repo/src:../lib".
std::string Checkout::moved_within(const std::string& word) const {
  const auto end = word.find_first_of("=:");
  if (end == std::string::npos || is_there(word)) return moved(word);
  return moved(word.substr(0, end)) + word[end] + moved_within(word.substr(end + 1));
}

void Checkout::move_paths() {
  auto& settings = job_.settings;
  for (const auto field : path_fields()) {
    auto& value = settings.*field;
    if (!value) continue;
    const auto inside = in_repository(*value);
    if (std::error_code absent; inside && fs::exists(*value, absent) && !fs::exists(tree_.top() / *inside, absent)) {
      if (path_within(repository_.top(), fs::canonical(*value))) {
        throw UnfitCommit(fmt::format("cannot measure {:.12}", commit_.hash), fmt::format("it has no {}", *value),
                          "Name a later commit, or let --setup make it.");
      }
      value = fs::canonical(*value);  // A link that leads out of the repository.
    }
    value = moved(*value);
  }
  if (auto words = backends::own_command(typed_); !words.empty()) {
    for (auto& word : words) word = shell_word(moved_within(word));
    (settings.worker ? settings.worker : settings.serve) = fmt::format("{}", fmt::join(words, " "));
  }
  for (auto& variable : settings.env) variable = moved_within(variable);
  for (const auto& [name, value] : system::our_environment()) {
    const auto variable = fmt::format("{}={}", name, value);
    if ((name.ends_with("PATH") || name == "PWD") && moved_within(variable) != variable)
      settings.env.insert(settings.env.begin(), moved_within(variable));
  }
}

void Checkout::review(record::Case& result) const {
  for (const auto field : path_fields()) {
    if (typed_.*field) result.settings.*field = typed_.*field;
  }
  result.settings.worker = typed_.worker;
  result.settings.serve = typed_.serve;
  result.settings.env = typed_.env;
  std::ranges::copy(notes_, std::back_inserter(result.model.info.notes));
  if (result.failure && !own_folders_.empty()) {
    result.warnings.push_back(
        fmt::format("The worktree had its own {}, so it got none of your files there.", first_and_more(own_folders_)));
  }
  auto borrowed = modules_within(result, repository_.top());
  if (borrowed.empty()) return;
  // What is shared is there under its own name.
  std::erase_if(borrowed, [&](const std::string& name) {
    std::error_code absent;
    return fs::equivalent(repository_.top() / name, tree_.top() / name, absent) || !repository_.tracks(name);
  });
  if (borrowed.empty()) return;
  result.warnings.push_back(fmt::format(
      "Both sides ran the same files: the side of {:.12} imported {} from your checkout, as with an editable install. "
      "Put that package's folder first, as in --env PYTHONPATH=src, or let --setup make an environment for --python.",
      commit_.hash, first_and_more(borrowed)));
}

void Checkout::review_other(record::Case& result) const {
  const auto borrowed = modules_within(result, tree_.top());
  if (borrowed.empty()) return;
  result.warnings.push_back(
      fmt::format("Both sides ran the same files: the working tree's side imported {} from the worktree of {:.12}. "
                  "--setup seems to have installed it into your own environment, so install yours again.",
                  first_and_more(borrowed), commit_.hash));
}

}  // namespace wisdom::paired
