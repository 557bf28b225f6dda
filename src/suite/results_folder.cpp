#include "wisdom/suite/results_folder.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>

#include "wisdom/record/models.hpp"

namespace wisdom::suite {
namespace {

constexpr std::array kRunFiles{"run.json", "report.html", "report.xlsx"};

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

}  // namespace

ResultsFolder::ResultsFolder(const std::optional<std::string>& chosen, std::string_view name)
    : path_(chosen ? fs::path(*chosen) : make_new_folder(name)) {
  make_folder(path_);
  lock_ = Descriptor(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(Fault::input, fmt::format("cannot write to {}", path_.string()), "another run is writing there",
                "Wait for it, or choose another --out.");
  }
  PendingFile(path_ / kRunFiles.front()).append("A trial, so that a full or read-only disk shows before measuring.");
}

void ResultsFolder::clear() const {
  for (const char* name : kRunFiles) fs::remove(path_ / name);
}

}  // namespace wisdom::suite
