#include <algorithm>

#include <fmt/format.h>
#include <sys/stat.h>

#include "as_asked.hpp"
#include "wisdom/backends/backend.hpp"
#include "wisdom/runner/measurement.hpp"

// How a measurement finds its model's files, and sees that they stay the same.
namespace wisdom::runner {
namespace {

/// Changes whenever one of the files is written or replaced.
std::string stamps(std::span<const fs::path> files) {
  std::string text;
  for (const auto& file : files) {
    struct stat status{};
    stat(file.c_str(), &status);
    text += fmt::format("{} {} {}.{};", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  }
  return text;
}

Error model_changed() {
  return {Fault::model_files, "the model changed while it was measured", "Measure a copy, or pin it with --revision."};
}

}  // namespace

void Measurement::get_files(const Observer& observer) {
  observer_ = observer;
  result_.model = {.reading = record::kReading};
  result_.settings.backend = choice_.settings().backend;
  const auto resolved = choice_.fetch(observer.download);
  const auto effort = std::exchange(result_.settings, choice_.settings());
  result_.settings.threads = effort.threads;
  add_new(result_.warnings, resolved.warnings);
  file_notes_ = resolved.notes;
  if (job_.settings.revalidate &&
      std::ranges::none_of(resolved.files, [](const auto& file) { return file.etag.has_value(); })) {
    result_.warnings.emplace_back("--revalidate made no request, since no file comes from the hub.");
  }
  std::vector<fs::path> files;
  files.reserve(resolved.files.size());
  for (const auto& file : resolved.files) files.push_back(file.path);
  stamps_ = stamps(files);
  result_.model = identify(resolved);
  cache_ = {job_.settings.cache, std::move(files)};
  limits_ = {.timeout = job_.settings.timeout,
             .memory_bytes = parse_bytes(job_.settings.memory_limit.value_or("")),
             .watch_memory = backends::backend_of(result_.settings).launcher != backends::Launcher::program &&
                             !is_attached(result_.settings),
             .log = observer.log};
  neighbours_ = {};
}

backends::Resolved Measurement::time_resolve() {
  const auto& settings = result_.settings;
  hub::RetryPolicy retry_policy;
  if (limits_.timeout) retry_policy.deadline = limits_.start + *limits_.timeout;
  backends::Resolved resolved;
  const auto start = Clock::now();
  try {
    resolved = backends::resolve(settings, settings.revalidate ? hub::Network::revalidate : hub::Network::none,
                                 {.waiting = observer_.download.waiting}, retry_policy);
  } catch (const Error&) {
    limits_.check_time();
    throw;
  }
  const Duration took = Clock::now() - start;
  limits_.check_time();
  if (resolved.downloaded || resolved.commit != result_.model.commit) throw model_changed();
  check_unchanged();
  resolving_ = took;
  if (settings.revalidate) add_new(result_.warnings, resolved.warnings);
  return resolved;
}

void Measurement::check_unchanged() const {
  if (stamps(cache_.model_files()) != stamps_) throw model_changed();
}

}  // namespace wisdom::runner
