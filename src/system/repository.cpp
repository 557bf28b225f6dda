#include "wisdom/system/repository.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"

namespace wisdom::system {
namespace {

constexpr Duration kLongestQuestion = std::chrono::minutes(2);
constexpr std::string_view kDeepen = "Run git fetch --unshallow, or give GitHub's checkout fetch-depth: 0.";

/// From "HASH SUBJECT".
Commit commit_of_line(std::string_view line) {
  const auto space = line.find(' ');
  return {std::string(line.substr(0, space)), std::string(trim(line.substr(space + 1)))};
}

}  // namespace

std::optional<std::string> commit_at(const fs::path& path) {
  const auto folder = fs::is_directory(path) ? path : fs::absolute(path).parent_path();
  const auto head = run_to_end({{"git", "-C", folder, "rev-parse", "--verify", "HEAD"}}, std::chrono::seconds(2));
  return head.succeeded() ? std::optional<std::string>(trim(head.output)) : std::nullopt;
}

Command apart_from_git_hooks(const std::vector<std::string>& words) {
  Command command{{"env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE"}};
  command.words.insert(command.words.end(), words.begin(), words.end());
  return command;
}

Repository::Repository(const fs::path& folder) : top_(fs::absolute(folder)) {
  const auto found = run_to_end(command({"rev-parse", "--show-toplevel"}), kLongestQuestion);
  if (!found.succeeded()) {
    throw Error(Fault::input, fmt::format("cannot find a git repository at {}", fs::weakly_canonical(top_).string()),
                trim(found.output), "Run this within the checkout of the code or model, with git installed.");
  }
  auto line = fields({"rev-parse", "--show-toplevel"}).front();
  line.pop_back();
  top_ = fs::canonical(line);
}

Command Repository::command(const std::vector<std::string>& words) const {
  auto command = apart_from_git_hooks({"git", "-C", top_, "--literal-pathspecs", "-c", "core.hooksPath=/dev/null", "-c",
                                       "log.showSignature=false", "-c", "diff.autoRefreshIndex=false"});
  command.words.insert(command.words.end(), words.begin(), words.end());
  command.environment = {{"GIT_OPTIONAL_LOCKS", "0"}, {"GIT_TERMINAL_PROMPT", "0"}};
  return command;
}

Finished Repository::attempt(const std::vector<std::string>& words) const {
  // Its warnings would land among its answers.
  auto quiet = command(words);
  quiet.words.insert(quiet.words.begin(), {"sh", "-c", R"(exec "$@" 2>/dev/null)", "sh"});
  return run_to_end(quiet, kLongestQuestion);
}

std::vector<std::string> Repository::fields(const std::vector<std::string>& words) const {
  const auto finished = attempt(words);
  if (!finished.succeeded()) {
    throw Error(Fault::input, fmt::format("git {} failed in {}", words.front(), top_.string()),
                trim(run_to_end(command(words), kLongestQuestion).output));
  }
  std::vector<std::string> all;
  std::istringstream stream(finished.output);
  for (std::string field; getline(stream, field, '\0');) all.push_back(field);
  return all;
}

bool Repository::is_shallow() const { return trim(attempt({"rev-parse", "--is-shallow-repository"}).output) == "true"; }

Commit Repository::commit_named(const std::string& ref) const {
  const auto find = [&](const std::string& name) {
    // In two steps, since ":/text" takes all that follows for its text.
    const auto object = attempt({"rev-parse", "--verify", "--end-of-options", name});
    if (!object.succeeded() || name.starts_with('^')) return Finished();
    return attempt({"rev-parse", "--verify", fmt::format("{}^{{commit}}", trim(object.output))});
  };
  if (const auto found = find(ref); found.succeeded())
    return commit_of_line(fields({"log", "-1", "-z", "--format=%H %s", std::string(trim(found.output)), "--"}).front());
  const auto what = fmt::format("there is no commit \"{}\" in {}", printable(ref), top_.string());
  if (find("origin/" + ref).succeeded())
    throw Error(Fault::input, what, "only the remote has that branch", fmt::format("Name it as origin/{}.", ref));
  if (is_shallow())
    throw Error(Fault::input, what, "it is a shallow clone, which lacks older commits and other branches", kDeepen);
  throw Error(Fault::input, what, "git knows no such branch, tag or hash", "Check its spelling, or run git fetch.");
}

std::vector<Commit> Repository::first_parents(const std::string& oldest, const std::string& newest) const {
  const auto first = commit_named(oldest);
  const auto last = commit_named(newest);
  const auto refusal = [&](std::string_view cause, std::string_view advice) {
    return Error(Fault::input, fmt::format("cannot go from {} to {}", printable(oldest), printable(newest)), cause,
                 advice);
  };
  if (first.hash == last.hash) throw refusal("they are the same commit", "Name an older commit first.");
  std::vector commits{first};
  for (const auto& line :
       fields({"log", "--first-parent", "--reverse", "-z", "--format=%H %s", last.hash, "^" + first.hash, "--"}))
    commits.push_back(commit_of_line(line));
  if (commits.size() == 1) throw refusal("the first is the newer one", "Name the older commit first.");
  const auto parent = attempt({"rev-parse", "--verify", commits[1].hash + "^"});
  if (trim(parent.output) == first.hash) return commits;
  if (parent.succeeded()) {
    throw refusal("the first lies on a side branch, and only first parents are followed",
                  fmt::format("Begin at {:.12}, where that branch left them.", parent.output));
  }
  if (is_shallow()) throw refusal("this shallow clone lacks the commits between them", kDeepen);
  throw refusal("their histories are unrelated", "Name an ancestor of the second.");
}

std::vector<fs::path> Repository::untracked() const {
  std::vector<fs::path> paths;
  for (auto name : fields({"ls-files", "-z", "--others", "--directory"})) {
    if (name.ends_with('/')) name.pop_back();
    paths.emplace_back(name);
  }
  return paths;
}

bool Repository::tracks(const fs::path& path) const {
  return attempt({"ls-files", "--error-unmatch", "--", path}).succeeded();
}

std::vector<fs::path> Repository::changed_files(const std::string& commit,
                                                const std::optional<std::string>& other) const {
  std::vector<std::string> words{"diff", "-z", "--name-only", "--no-renames", "--no-relative", "--diff-filter=a",
                                 commit};
  if (other) words.push_back(*other);
  words.emplace_back("--");
  const auto names = fields(words);
  return {names.begin(), names.end()};
}

std::map<fs::path, std::string> Repository::submodules(const std::string& commit) const {
  constexpr std::string_view kStart = "160000 commit ";
  std::map<fs::path, std::string> found;
  for (const auto& entry : fields({"ls-tree", "-r", "-d", "-z", commit})) {
    const auto tab = entry.find('\t');
    if (entry.starts_with(kStart)) found[entry.substr(tab + 1)] = entry.substr(kStart.size(), tab - kStart.size());
  }
  return found;
}

}  // namespace wisdom::system
