#include "wisdom/system/machine.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/system/system_files.hpp"

namespace wisdom::system {
namespace {

cpu_set_t affinity() {
  cpu_set_t set{};
  sched_getaffinity(0, sizeof set, &set);
  return set;
}

record::Machine read_machine() {
  utsname names{};
  uname(&names);
  const auto cpu = line_after("model name", "/proc/cpuinfo").value_or(names.machine);
  const auto mask = affinity();
  const int cpus = std::max(CPU_COUNT(&mask), 1);
  // Rounded down, since a thread that the quota throttles holds up all the others.
  const auto quota = static_cast<int>(cpu_quota().value_or(cpus));
  return {.host = names.nodename,
          .system = fmt::format("{} {} {}", names.sysname, names.release, names.machine),
          .cpu = std::string(trim(std::string_view(cpu).substr(cpu.find(':') + 1))),
          .cpus = cpus,
          .cores = std::clamp(quota, 1, cpus),
          .memory_bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
}

double our_seconds(__rusage_who who) {
  rusage usage{};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/// Time that a hypervisor gave to others counts; interrupts, which our own reading causes, don't.
std::optional<double> others_seconds() {
  const auto mask = affinity();
  std::optional<double> ticks;
  std::ifstream file("/proc/stat");
  for (std::string line; getline(file, line) && line.starts_with("cpu");) {
    if (line.starts_with("cpu ")) continue;
    std::size_t cpu = 0;
    double user = 0, nice = 0, system = 0, ignored = 0, stolen = 0;
    std::istringstream(line.substr(3)) >> cpu >> user >> nice >> system >> ignored >> ignored >> ignored >> ignored >>
        stolen;
    if (CPU_ISSET(cpu, &mask)) ticks = ticks.value_or(0) + user + nice + system + stolen;
  }
  if (!ticks) return std::nullopt;
  return *ticks / static_cast<double>(sysconf(_SC_CLK_TCK)) - our_seconds(RUSAGE_SELF) - our_seconds(RUSAGE_CHILDREN);
}

}  // namespace

const record::Machine& this_machine() {
  static const auto machine = read_machine();
  return machine;
}

int physical_cores(const fs::path& root) {
  const auto mask = affinity();
  std::set<std::string> cores;
  for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &mask)) continue;
    const auto siblings =
        line_after("", root / fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
    if (!siblings) return 0;
    cores.insert(*siblings);
  }
  return static_cast<int>(cores.size());
}

std::set<std::string> processor_features() {
  std::ifstream file("/proc/cpuinfo");
  std::string line;
  while (getline(file, line) && !line.starts_with("flags")) {
  }
  std::istringstream words(line);
  return {std::istream_iterator<std::string>(words), {}};
}

NeighbourWatch::NeighbourWatch() : others_seconds_(others_seconds()) {}

std::optional<double> NeighbourWatch::other_cores() const {
  const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
  const auto now = others_seconds();
  if (seconds < 1 || !now || !others_seconds_) return std::nullopt;
  return std::round(100 * std::max(*now - *others_seconds_, 0.0) / seconds) / 100;
}

}  // namespace wisdom::system
