#include "wisdom/system/noise.hpp"

#include <map>

#include <catch2/catch_test_macros.hpp>

#include "support/scratch.hpp"

using namespace wisdom;

namespace {

const fs::path kCpus = "sys/devices/system/cpu";

/// On CPUs 0 and 1 of three, whose counters start at 1000 and end as `later` says.
std::map<std::string, system::NoiseSource> look(const test::Scratch& root, const std::string& later) {
  root.write("proc/stat",
             "cpu  3000 0 0 3000 0 0 0 3000\ncpu0 1000 0 0 1000 0 0 0 1000\n"
             "cpu1 1000 0 0 1000 0 0 0 1000\ncpu2 1000 0 0 1000 0 0 0 1000\n");
  std::map<std::string, system::NoiseSource> sources;
  for (const auto& source : system::noise_sources({0, 1}, [&] { root.write("proc/stat", later); }, root.path())) {
    sources[source.name] = source;
  }
  REQUIRE(sources.size() == 8);
  return sources;
}

}  // namespace

TEST_CASE("each source of noise is found, with what to do about it", "[system]") {
  const test::Scratch root;
  root.write("proc/self/cgroup", "0::/\n");
  root.write("sys/fs/cgroup/cpu.max", "150000 100000\n");
  root.write(kCpus / "cpu0/cpufreq/scaling_governor", "performance\n");
  root.write(kCpus / "cpu1/cpufreq/scaling_governor", "powersave\n");
  root.write(kCpus / "intel_pstate/no_turbo", "0\n");
  root.write(kCpus / "smt/active", "1\n");
  root.write("proc/cpuinfo", "processor\t: 0\nflags\t\t: fpu hypervisor\n");
  root.write("proc/meminfo", "SwapTotal:  500000 kB\nSwapFree:  250000 kB\n");
  const auto sources = look(root, "cpu0 1080 0 10 1000 0 0 0 1010\ncpu1 1000 30 0 1060 0 0 0 1010\n");
  const std::map<std::string, std::string> states{{"other_load", "1.2 of 2 CPUs busy"},
                                                  {"steal_time", "10% of the CPUs' time"},
                                                  {"cpu_quota", "1.5 of 2 CPUs"},
                                                  {"governor", "performance, powersave"},
                                                  {"boost", "on"},
                                                  {"smt", "on"},
                                                  {"virtual_machine", "yes"},
                                                  {"swap", "256 MB in use"}};
  for (const auto& [name, source] : sources) {
    CHECK(source.state == states.at(name));
    CHECK(source.noisy == true);
    CHECK_FALSE(source.advice.empty());
  }
  CHECK(sources.at("boost").advice.ends_with("echo 1 >/sys/devices/system/cpu/intel_pstate/no_turbo"));
}

TEST_CASE("a quiet machine gets no advice, whatever goes on on CPUs that we may not use", "[system]") {
  const test::Scratch root;
  root.write("proc/self/cgroup", "0::/\n");
  root.write("sys/fs/cgroup/cpu.max", "200000 100000\n");
  root.write(kCpus / "cpu0/cpufreq/scaling_governor", "performance\n");
  root.write(kCpus / "cpu2/cpufreq/scaling_governor", "powersave\n");
  root.write(kCpus / "cpufreq/boost", "0\n");
  root.write(kCpus / "smt/active", "0\n");
  root.write("proc/cpuinfo", "flags\t\t: fpu sse\n");
  root.write("proc/meminfo", "SwapTotal:  500000 kB\nSwapFree:  500000 kB\n");
  for (const auto& [name, source] :
       look(root, "cpu0 1001 0 0 1099 0 0 0 1000\ncpu1 1000 0 0 1100 0 0 0 1000\ncpu2 1050 0 0 1000 0 0 0 1050\n")) {
    INFO(name);
    CHECK(source.noisy == false);
    CHECK(source.advice.empty());
  }
}

TEST_CASE("what the kernel hides is unknown, and not quiet", "[system]") {
  for (const auto& [name, source] : look(test::Scratch(), "")) {
    INFO(name);
    CHECK_FALSE(source.noisy.has_value());
    CHECK(source.state == "unknown");
  }
}
