#include "wisdom/system/noise.hpp"

#include <cstdint>
#include <fstream>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>

#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/units.hpp"
#include "wisdom/system/system_files.hpp"

namespace wisdom::system {
namespace {

// Each is several of the kernel's ticks in the time that we watch.
constexpr double kMostOtherCores = 0.2;
constexpr double kMostStolenShare = 0.02;

NoiseSource found(std::string name, bool noisy, std::string state, std::string_view advice) {
  return {std::move(name), noisy, std::move(state), std::string(noisy ? advice : "")};
}

struct Ticks {
  double busy = 0, stolen = 0, all = 0;
};

Ticks read_ticks(const std::set<int>& cpus, const fs::path& root) {
  Ticks sum;
  std::ifstream file(root / "proc/stat");
  for (std::string line; getline(file, line) && line.starts_with("cpu");) {
    if (line.starts_with("cpu ")) continue;
    int cpu = 0;
    double user = 0, nice = 0, system = 0, idle = 0, waiting = 0, hard = 0, soft = 0, stolen = 0;
    std::istringstream(line.substr(3)) >> cpu >> user >> nice >> system >> idle >> waiting >> hard >> soft >> stolen;
    if (!cpus.contains(cpu)) continue;
    const double busy = user + nice + system + hard + soft;
    sum = {sum.busy + busy, sum.stolen + stolen, sum.all + busy + idle + waiting + stolen};
  }
  return sum;
}

NoiseSource other_load(const Ticks& ticks, std::size_t cpus) {
  if (ticks.all <= 0) return {.name = "other_load"};
  const double cores = ticks.busy / ticks.all * static_cast<double>(cpus);
  return found("other_load", cores > kMostOtherCores, fmt::format("{:.1f} of {} busy", cores, counted(cpus, "CPU")),
               "Stop the other programs, or keep them and wisdom-bench on different CPUs with taskset.");
}

NoiseSource steal_time(const Ticks& ticks) {
  if (ticks.all <= 0) return {.name = "steal_time"};
  const double share = ticks.stolen / ticks.all;
  return found("steal_time", share > kMostStolenShare, fmt::format("{:.0f}% of the CPUs' time", 100 * share),
               "The host gives these CPUs to other guests. Use dedicated ones, or compare with `ab`.");
}

NoiseSource quota(std::size_t cpus, const fs::path& root) {
  if (!line_after("", root / "proc/self/cgroup")) return {.name = "cpu_quota"};
  const auto limit = cpu_quota(root);
  return found("cpu_quota", limit && *limit < static_cast<double>(cpus),
               limit ? fmt::format("{:.3g} of {}", *limit, counted(cpus, "CPU")) : "none",
               "A process past its quota is paused. Keep --threads within it, or limit by CPU set (--cpuset-cpus).");
}

NoiseSource governor(const std::set<int>& cpus, const fs::path& folder) {
  std::set<std::string> names;
  for (const int cpu : cpus) {
    if (auto name = line_after("", folder / fmt::format("cpu{}/cpufreq/scaling_governor", cpu))) names.insert(*name);
  }
  if (names.empty()) return {.name = "governor"};
  return found("governor", names.size() > 1 || !names.contains("performance"),
               fmt::format("{}", fmt::join(names, ", ")),
               "The clock follows the load. As root: cpupower frequency-set --governor performance");
}

NoiseSource boost(const fs::path& folder) {
  for (const auto& [file, off] : {std::pair{"intel_pstate/no_turbo", 1}, std::pair{"cpufreq/boost", 0}}) {
    if (const auto value = number_after("", folder / file)) {
      return found("boost", *value != off, *value == off ? "off" : "on",
                   fmt::format("The clock follows the heat. As root: echo {} >/sys/devices/system/cpu/{}", off, file));
    }
  }
  return {.name = "boost"};
}

NoiseSource smt(const fs::path& folder) {
  const auto active = number_after("", folder / "smt/active");
  if (!active) return {.name = "smt"};
  return found("smt", *active != 0, *active != 0 ? "on" : "off",
               "CPUs share cores. Give taskset one CPU of each core, which lscpu -e lists.");
}

NoiseSource virtual_machine(const fs::path& root) {
  const auto flags = line_after("flags", root / "proc/cpuinfo");
  if (!flags) return {.name = "virtual_machine"};
  const bool guest = (*flags + ' ').find(" hypervisor ") != std::string::npos;
  return found("virtual_machine", guest, guest ? "yes" : "no",
               "Other guests share its caches and memory, unseen. Trust `ab` over stored runs.");
}

NoiseSource swap_in_use(const fs::path& root) {
  const auto total = number_after("SwapTotal:", root / "proc/meminfo");
  const auto unused = number_after("SwapFree:", root / "proc/meminfo");
  if (!total || !unused) return {.name = "swap"};
  const bool used = *total > *unused;
  return found("swap", used,
               used ? format_bytes(static_cast<std::uint64_t>(*total - *unused) * 1024) + " in use" : "none in use",
               "Memory has run short before. See that the model fits in what is free, or as root: swapoff -a");
}

}  // namespace

std::vector<NoiseSource> noise_sources(const std::set<int>& cpus, const std::function<void()>& pause,
                                       const fs::path& root) {
  const auto before = read_ticks(cpus, root);
  pause();
  const auto after = read_ticks(cpus, root);
  const Ticks ticks{after.busy - before.busy, after.stolen - before.stolen, after.all - before.all};
  const auto folder = root / "sys/devices/system/cpu";
  return {other_load(ticks, cpus.size()), steal_time(ticks), quota(cpus.size(), root),
          governor(cpus, folder),         boost(folder),     smt(folder),
          virtual_machine(root),          swap_in_use(root)};
}

std::vector<NoiseSource> noise_sources() {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  std::set<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) cpus.insert(cpu);
  }
  return noise_sources(cpus, [] { sleep_for(std::chrono::milliseconds(500)); });
}

}  // namespace wisdom::system
