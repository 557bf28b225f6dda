#include "weights.hpp"

#include <unistd.h>

#include "wisdom/core/interrupt.hpp"
#include "wisdom/system/page_cache.hpp"

namespace wisdom::tune {

std::optional<std::uint64_t> disk_bytes(const Entrant& entrant) {
  std::uint64_t bytes = 0;
  if (entrant.way.folder) {
    std::error_code absent;
    for (const auto& entry : fs::recursive_directory_iterator(*entrant.way.folder, absent))
      bytes += entry.is_regular_file() ? entry.file_size() : 0;
  } else if (entrant.result) {
    for (const auto& file : entrant.result->model.files) bytes += file.bytes;
  }
  return bytes > 0 ? std::optional(bytes) : std::nullopt;
}

std::optional<double> read_rate(const record::Case& result) {
  constexpr std::size_t kBlockBytes = 1U << 20U;
  constexpr double kMostBytes = 500e6;
  constexpr int kReadings = 3;
  std::vector<fs::path> weights;
  for (const auto& file : backends::resolve(result.settings, hub::Network::none).files) {
    const auto known = std::ranges::find(result.model.files, file.name, &record::ModelFile::name);
    if (known != result.model.files.end() && known->role == "weights") weights.push_back(file.path);
  }
  std::string block(kBlockBytes, '\0');
  stats::Values rates;
  for (int reading = 0; reading < kReadings; ++reading) {
    throw_if_interrupted();
    (starts_cold(result.settings) ? system::evict : system::warm_up)(weights);
    double bytes = 0;
    const auto start = Clock::now();
    for (const auto& path : weights) {
      const auto file = open_to_read(path, Fault::model_files);
      for (ssize_t got = 0; bytes < kMostBytes && (got = read(file.get(), block.data(), block.size())) > 0;)
        bytes += static_cast<double>(got);
    }
    if (bytes == 0) return std::nullopt;
    rates.push_back(bytes / std::chrono::duration<double>(Clock::now() - start).count());
  }
  return stats::median(std::move(rates));
}

}  // namespace wisdom::tune
