#include "wisdom/suite/results_folder.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <unistd.h>

#include "wisdom/core/digest.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/record/models.hpp"
#include "wisdom/suite/plan.hpp"

namespace wisdom::suite {
namespace {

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

/// They are ours by their names, since a list that a power cut shortened must not leave one behind.
void remove_saved_cases(const fs::path& folder) {
  const auto cases = folder / record::kCasesFolder;
  std::size_t removed = 0;
  for (const char* pattern : {".case-????????????????.json.*.tmp", record::kCasePattern, record::kUnfinishedMark}) {
    for (const auto& name : names_like(cases, pattern)) removed += fs::remove(cases / name) ? 1 : 0;
  }
  if (removed > 0) rmdir(cases.c_str());
}

std::string stem_for(const std::string& id) { return "case-" + digest(std::array{id}); }

}  // namespace

ResultsFolder::ResultsFolder(const std::optional<std::string>& chosen, std::string_view name,
                             const record::Run* resident)
    : shown_(chosen ? fs::path(*chosen) : make_new_folder(name)) {
  make_folder(shown_);
  path_ = fs::canonical(shown_);
  lock_ = Descriptor(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(Fault::input, fmt::format("cannot write to {}", shown_.string()), "another run is writing there",
                "Wait for it, or choose another --out.");
  }
  files_.emplace(path_, resident);
  PendingFile(path_ / record::kFileName).append("A trial, so that a full or read-only disk shows before measuring.");
}

void ResultsFolder::check_room(const record::Run& run) {
  const auto models = by_model(run);
  for (const char* name : {"run.json", "report.html", "report.xlsx"}) {
    files_->check(name);
    for (std::size_t at = 0; models.size() > 1 && at < models.size(); ++at)
      files_->check(fs::path("models") / models[at].folder / name);
  }
}

bool ResultsFolder::is_used() const { return files_->has(record::kFileName) || record::is_unfinished(path_); }

void ResultsFolder::replace_earlier() {
  replacing_ = true;
  protected_ = is_used();
}

record::Run ResultsFolder::earlier() const { return replacing_ ? record::Run() : read_saved(path_); }

void ResultsFolder::begin() {
  if (std::exchange(begun_, true)) return;
  protected_ = false;
  files_->set_purpose(std::string(OwnedFiles::kRun));
  if (replacing_) {
    // The record first, so that no reader takes it for the new run's.
    files_->remove([](const fs::path& name) { return name == record::kFileName; });
    files_->remove([](const fs::path& /*name*/) { return true; });
    remove_saved_cases(path_);
  } else if (is_used()) {
    mark_unfinished();
    remove_reports();
  }
  for (const auto& write : std::exchange(postponed_, {})) write();
}

void ResultsFolder::require_begun(std::span<const record::Case> cases) {
  if (!protected_) return begin();
  throw_if_interrupted();
  const auto failed =
      std::ranges::find_if(cases, [](const auto& result) { return result.failure && !never_ended(result); });
  auto message = fmt::format("nothing was measured, so {} keeps its earlier run", shown_.string());
  if (failed != cases.end())
    message += fmt::format("\n{}: {}\n{}", failed->id, failed->failure->message, failed->failure->log.value_or(""));
  throw Error(Fault::input, trim(message), "");
}

void ResultsFolder::mark_unfinished() {
  files_->check_folder(record::kCasesFolder);
  make_folder(path_ / record::kCasesFolder);
  const Descriptor mark(open((path_ / record::kCasesFolder / record::kUnfinishedMark).c_str(),
                             O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
}

record::Case ResultsFolder::save(const record::Case& result) {
  if (protected_ && !was_measured(result)) {
    postponed_.emplace_back([this, result] { std::ignore = save(result); });
    return as_stored(result);
  }
  begin();
  const auto file = path_ / record::kCasesFolder / (stem_for(result.id) + ".json");
  files_->check_folder(record::kCasesFolder);
  make_folder(file.parent_path());
  metrics::write_run(record::Run{.cases = {result}}, file);
  return std::move(record::read_run(file).cases.front());
}

std::optional<std::string> ResultsFolder::add_log(const std::string& id, std::string_view text) try {
  auto name = fmt::format("logs/{}-{}.log", record::folder_name(id), stem_for(id));
  if (protected_) {
    postponed_.emplace_back([this, id, kept = std::string(text)] { std::ignore = add_log(id, kept); });
    return name;
  }
  begin();
  const Descriptor file(open(files_->claim(name).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  std::ignore = write_all(file.get(), record::without_credentials(std::string(text)));
  return file ? std::optional(name) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;  // A log that a full disk refuses or cuts short is no reason to lose its case.
}

std::string ResultsFolder::write_trace(const record::Case& result, std::string text) {
  auto name = fmt::format("traces/{}-{}.json", record::folder_name(subject(result.settings)), stem_for(result.id));
  begin();
  write_file(files_->claim(name), record::without_credentials(std::move(text)));
  return name;
}

void ResultsFolder::write_record(const record::Run& run) {
  begin();
  remove_reports();
  metrics::write_run(run, files_->claim(record::kFileName));
  files_->remove([](const fs::path& name) { return name == kFailedName; });
  std::vector<const record::Case*> failed;
  for (const auto& result : run.cases) {
    if (failed_unexpectedly(result) && result.source) failed.push_back(&result);
  }
  if (!failed.empty() && !fs::exists(fs::symlink_status(path_ / kFailedName)))
    write_file(files_->claim(kFailedName), dump_json(suite_of(failed), 2) + '\n');
  remove_saved_cases(path_);
}

void ResultsFolder::remove_reports() {
  files_->remove([](const fs::path& name) {
    const auto top = *name.begin();
    return top != record::kFileName && top != kFailedName && top != "logs" && top != "traces";
  });
}

bool was_measured(const record::Case& result) {
  return !result.processes.empty() ||
         (result.engine && result.status != record::Status::unsupported && !never_ended(result));
}

record::Run read_saved(const fs::path& folder) {
  auto run =
      fs::exists(folder / record::kFileName) ? record::read_run(folder, record::Partial::allowed) : record::Run();
  std::map<std::string, std::size_t> places;
  for (const auto& result : run.cases) places.emplace(result.id, places.size());
  for (const auto& name : names_like(folder / record::kCasesFolder, record::kCasePattern)) {
    auto result = std::move(record::read_run(folder / record::kCasesFolder / name).cases.front());
    const auto place = places.emplace(result.id, places.size()).first->second;
    run.cases.resize(places.size());
    run.cases[place] = std::move(result);
  }
  return run;
}

}  // namespace wisdom::suite
