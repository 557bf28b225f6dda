#include "wisdom/suite/results_folder.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <fstream>

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <unistd.h>

#include "wisdom/core/digest.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/suite/plan.hpp"

namespace wisdom::suite {
namespace {

// Narrow patterns, since `--out .` may well hold the user's own `logs` and `models`.
constexpr const char* kCasePattern = "case-????????????????.json";
constexpr const char* kLogPattern = "*-case-????????????????.log";
constexpr const char* kTracePattern = "*-case-????????????????.json";
constexpr const char* kFailedName = "failed.json";

fs::path make_new_folder(std::string_view name) {
  const auto parent = fs::path("results") / record::folder_name(name);
  make_folder(parent);
  const auto seconds = std::time(nullptr);
  std::tm local{};
  const auto time = fmt::format("{:%FT%H-%M-%S}", *localtime_r(&seconds, &local));
  for (int attempt = 1;; ++attempt) {
    auto path = parent / (attempt == 1 ? time : fmt::format("{}-{}", time, attempt));
    std::error_code error;
    if (fs::create_directory(path, error) || error) return path;
  }
}

std::vector<fs::path> files_like(const fs::path& folder, const char* pattern) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder, absent)) {
    if (fnmatch(pattern, entry.path().filename().c_str(), 0) == 0) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

/// And the folder, if that empties it.
void remove_like(const fs::path& folder, std::initializer_list<const char*> patterns) {
  std::size_t removed = 0;
  for (const char* pattern : patterns) {
    for (const auto& file : files_like(folder, pattern)) removed += fs::remove(file) ? 1 : 0;
  }
  if (removed > 0 && fs::is_empty(folder)) fs::remove(folder);
}

void remove_saved_cases(const fs::path& folder) { remove_like(folder / "cases", {kCasePattern, ".case-*.json.*.tmp"}); }

Error in_the_way(const fs::path& path, std::string_view cause) {
  return {Fault::input, fmt::format("cannot write to {}", path.string()), cause, "Move it, or choose another --out."};
}

std::string stem_for(const std::string& id) { return "case-" + digest(std::array{id}); }

}  // namespace

ResultsFolder::ResultsFolder(const std::optional<std::string>& chosen, std::string_view name)
    : shown_(chosen ? fs::path(*chosen) : make_new_folder(name)) {
  make_folder(shown_);
  path_ = fs::canonical(shown_);
  lock_ = Descriptor(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(Fault::input, fmt::format("cannot write to {}", shown_.string()), "another run is writing there",
                "Wait for it, or choose another --out.");
  }
  for (const char* left_by_a_kill : {".run.json.*.tmp", ".report.*.tmp", ".failed.json.*.tmp"}) {
    for (const auto& file : files_like(path_, left_by_a_kill)) fs::remove(file);
  }
  for (const char* file : {"run.json", "report.html", "report.xlsx"}) {
    if (fs::is_directory(path_ / file)) throw in_the_way(shown_ / file, "it is a folder");
  }
  PendingFile(path_ / record::kFileName).append("A trial, so that a full or read-only disk shows before measuring.");
}

void ResultsFolder::check_subfolder(std::string_view name) const {
  if (!fs::exists(fs::symlink_status(path_ / name))) return;
  if (access((path_ / name / "").c_str(), W_OK | X_OK) == 0) return;
  const auto cause = errno_text();
  throw in_the_way(shown_ / name, cause);
}

bool ResultsFolder::is_used() const {
  return fs::exists(path_ / record::kFileName) || !files_like(path_ / "cases", kCasePattern).empty();
}

record::Case ResultsFolder::save(const record::Case& result) const {
  const auto file = path_ / "cases" / (stem_for(result.id) + ".json");
  make_folder(file.parent_path());
  metrics::write_run(record::Run{.cases = {result}}, file);
  return std::move(record::read_run(file).cases.front());
}

std::optional<std::string> ResultsFolder::add_log(const std::string& id, std::string_view text) const {
  auto name = fmt::format("logs/{}-{}.log", record::folder_name(id), stem_for(id));
  // A log that a full disk refuses or cuts short is no reason to lose its case.
  std::error_code ignored;
  fs::create_directory(path_ / "logs", ignored);
  std::ofstream file(path_ / name, std::ios::app);
  if (!file) return std::nullopt;
  file << record::without_credentials(std::string(text));
  return name;
}

std::string ResultsFolder::write_trace(const record::Case& result, std::string text) const {
  auto name = fmt::format("traces/{}-{}.json", record::folder_name(subject(result.settings)), stem_for(result.id));
  make_folder(path_ / "traces");
  write_file(path_ / name, record::without_credentials(std::move(text)));
  return name;
}

void ResultsFolder::write_record(const record::Run& run) const {
  remove_reports();
  metrics::write_run(run, path_ / record::kFileName);
  remove_saved_cases(path_);
  std::vector<const record::Case*> failed;
  for (const auto& result : run.cases) {
    if (failed_unexpectedly(result) && result.source) failed.push_back(&result);
  }
  if (!failed.empty()) write_file(path_ / kFailedName, dump_json(suite_of(failed), 2) + '\n');
}

void ResultsFolder::remove_reports() const {
  if (!fs::exists(path_ / record::kFileName)) return;
  for (const char* name : {"report.html", "report.xlsx", kFailedName}) fs::remove(path_ / name);
  const auto models = files_like(path_ / "models", "*");
  for (const auto& folder : models) {
    if (fs::exists(folder / record::kFileName))
      remove_like(folder, {"report.html", "report.xlsx", ".*.tmp", "run.json"});
  }
  if (!models.empty() && fs::is_empty(path_ / "models")) fs::remove(path_ / "models");
}

void ResultsFolder::clear() const {
  remove_reports();
  remove_like(path_ / "logs", {kLogPattern});
  remove_like(path_ / "traces", {kTracePattern});
  fs::remove(path_ / record::kFileName);
  remove_saved_cases(path_);
}

record::Run read_saved(const fs::path& folder) {
  auto run =
      fs::exists(folder / record::kFileName) ? record::read_run(folder, record::EmptyShard::allowed) : record::Run();
  std::map<std::string, std::size_t> places;
  for (const auto& result : run.cases) places.emplace(result.id, places.size());
  for (const auto& file : files_like(folder / "cases", kCasePattern)) {
    auto result = std::move(record::read_run(file).cases.front());
    const auto place = places.emplace(result.id, places.size()).first->second;
    run.cases.resize(places.size());
    run.cases[place] = std::move(result);
  }
  return run;
}

}  // namespace wisdom::suite
