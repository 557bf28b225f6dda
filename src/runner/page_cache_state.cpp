#include "wisdom/runner/page_cache_state.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "wisdom/core/json.hpp"
#include "wisdom/system/page_cache.hpp"

namespace wisdom::runner {
namespace {

/// The C library and the like stay, since other processes map them.
constexpr double kToleratedLibraryShare = 0.2;

/// Zero for what has gone, as a temporary file has, and for what is no file on a disk.
std::uintmax_t evictable_bytes(const fs::path& path) {
  std::error_code error;
  const auto bytes = fs::file_size(path, error);
  const auto top = path.has_relative_path() ? *path.relative_path().begin() : fs::path();
  return error || top == "proc" || top == "sys" || top == "dev" || access(path.c_str(), R_OK) != 0 ? 0 : bytes;
}

/// Returns the share that stayed, of those of which the kernel tells it.
std::optional<double> evict_libraries(const std::set<fs::path>& libraries) {
  double resident = 0;
  double known = 0;
  for (const auto& path : libraries) {
    const auto bytes = static_cast<double>(evictable_bytes(path));
    if (bytes == 0) continue;
    system::evict({&path, 1});
    if (const auto share = system::resident_share({&path, 1})) {
      resident += *share * bytes;
      known += bytes;
    }
  }
  return known > 0 ? std::optional(resident / known) : std::nullopt;
}

}  // namespace

PageCacheState::PageCacheState(std::string mode, std::vector<fs::path> model_files)
    : mode_(std::move(mode)), model_files_(std::move(model_files)) {
  if (mode_ == "warm") system::warm_up(model_files_);
}

void PageCacheState::listen_to(Session& session) {
  session.listen([this](const std::string& type, const Json& message) {
    if (type != "opened") return;
    for (const auto& path : message.at("paths")) libraries_.insert(path.get<std::string>());
  });
}

void PageCacheState::finish_survey(Session& session) {
  for (const auto& member : session.connection().process().tree()) {
    for (const auto& path : system::mapped_files(member.pid)) libraries_.insert(path);
  }
  std::error_code ignored;
  std::set<fs::path> real;
  for (const auto& path : libraries_) {
    if (evictable_bytes(path) > 0) real.insert(fs::canonical(path, ignored));
  }
  for (const auto& path : model_files_) real.erase(fs::canonical(path, ignored));
  libraries_ = std::move(real);
  surveyed_ = true;
}

void PageCacheState::ready(record::Process& process) const {
  if (mode_ != "warm") system::evict(model_files_);
  if (mode_ == "warm" && system::resident_share(model_files_).value_or(1) < 1) system::warm_up(model_files_);
  process.resident_share = system::resident_share(model_files_);
  process.library_share = evict_libraries(libraries_);
}

void PageCacheState::describe(record::Case& result) const {
  if (mode_ == "warm" || result.processes.empty()) return;
  if (!result.processes.front().resident_share && (!model_files_.empty() || !surveyed_)) {
    result.warnings.emplace_back(model_files_.empty()
                                     ? "No file was evicted, since no --model is named."
                                     : "The cold cache could not be verified: the files belong to another user.");
  }
  if (!surveyed_) return;
  std::uintmax_t bytes = 0;
  std::uintmax_t unverified = 0;
  for (const auto& path : libraries_) {
    const auto size = evictable_bytes(path);
    bytes += size;
    if (size > 0 && !system::resident_share({&path, 1})) unverified += size;
  }
  const auto warmest =
      std::ranges::max(result.processes, {}, &record::Process::library_share).library_share.value_or(0);
  auto text = fmt::format("Of the worker's program and libraries, {} with {}, at most {:.0f}% stayed in memory.",
                          counted(libraries_.size(), "file"), format_bytes(bytes), 100 * warmest);
  if (unverified > 0)
    text += fmt::format(" {} of them belong to another user, and could not be checked.", format_bytes(unverified));
  if (warmest > kToleratedLibraryShare)
    text += " They are on tmpfs, or another process maps them, so the start was not cold.";
  const bool doubtful = warmest > kToleratedLibraryShare ||
                        static_cast<double>(unverified) > kToleratedLibraryShare * static_cast<double>(bytes);
  (doubtful ? result.warnings : result.model.info.notes).push_back(std::move(text));
}

}  // namespace wisdom::runner
