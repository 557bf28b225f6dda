#include <catch2/catch_test_macros.hpp>
#include <unistd.h>

#include "support/prerequisites.hpp"
#include "support/scratch.hpp"
#include "wisdom/system/machine.hpp"
#include "wisdom/system/page_cache.hpp"
#include "wisdom/system/system_files.hpp"

using namespace wisdom;

TEST_CASE("the CPU quota is the tightest on the way up a version 2 tree", "[system]") {
  const test::Scratch root;
  root.write("proc/self/cgroup", "0::/pod/job\n");
  root.write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  CHECK_FALSE(system::cpu_quota(root.path()));
  root.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  CHECK(system::cpu_quota(root.path()) == 2.5);
  root.write("sys/fs/cgroup/pod/job/memory.events", "oom 4\noom_kill 3\n");
  CHECK(system::out_of_memory_kills(root.path()) == 3);
}

TEST_CASE("a version 1 container finds its limits at the top of the tree", "[system]") {
  const test::Scratch root;
  root.write("proc/self/cgroup", "5:memory:/docker/1\n4:cpuset:/docker/1\n3:cpu,cpuacct:/docker/1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(system::cpu_quota(root.path()));
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
  CHECK(system::cpu_quota(root.path()) == 3);
  root.write("sys/fs/cgroup/memory/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 2\n");
  CHECK(system::out_of_memory_kills(root.path()) == 2);
}

TEST_CASE("eviction empties the page cache of a file, unless a process maps it", "[system]") {
  test::skip_without_eviction();
  const test::Scratch folder;
  const std::string content(4'000'000, 'w');
  const std::vector files{folder.write("weights", content)};
  system::evict(files);
  CHECK(system::resident_share(files) < 0.05);
  system::warm_up(files);
  CHECK(system::resident_share(files) > 0.95);

  const MappedFile mapped(files.front(), Fault::input);
  REQUIRE(std::string_view(reinterpret_cast<const char*>(mapped.bytes().data()), content.size()) == content);
  system::evict(files);
  CHECK(system::resident_share(files) > 0.95);
}

TEST_CASE("CPUs that share a core are one physical core", "[system]") {
  const test::Scratch root;
  CHECK(system::physical_cores(root.path()) == 0);
  for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); ++cpu)
    root.write("sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/topology/thread_siblings_list", "0-1023\n");
  CHECK(system::physical_cores(root.path()) == 1);
}
