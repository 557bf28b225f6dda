#include <catch2/catch_test_macros.hpp>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "support/scratch.hpp"
#include "wisdom/runner/page_cache.hpp"
#include "wisdom/runner/system_files.hpp"

using namespace wisdom;

TEST_CASE("the CPU quota is the tightest on the way up a version 2 tree", "[runner]") {
  const test::Scratch root;
  root.write("proc/self/cgroup", "0::/pod/job\n");
  root.write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  CHECK_FALSE(runner::cpu_quota(root.path()));
  root.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  CHECK(runner::cpu_quota(root.path()) == 2.5);
  root.write("sys/fs/cgroup/pod/job/memory.events", "oom 4\noom_kill 3\n");
  CHECK(runner::out_of_memory_kills(root.path()) == 3);
}

TEST_CASE("a version 1 container finds its limits at the top of the tree", "[runner]") {
  const test::Scratch root;
  root.write("proc/self/cgroup", "5:memory:/docker/1\n4:cpuset:/docker/1\n3:cpu,cpuacct:/docker/1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(runner::cpu_quota(root.path()));
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
  CHECK(runner::cpu_quota(root.path()) == 3);
  root.write("sys/fs/cgroup/memory/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 2\n");
  CHECK(runner::out_of_memory_kills(root.path()) == 2);
}

TEST_CASE("eviction empties the page cache of a file, unless a process maps it", "[runner]") {
  const test::Scratch folder;
  struct statfs system{};
  statfs(folder.path().c_str(), &system);
  if (system.f_type == TMPFS_MAGIC) SKIP("the folder for temporary files is on tmpfs, where nothing can be evicted");
  const std::string content(4'000'000, 'w');
  const std::vector files{folder.write("weights", content)};
  runner::evict(files);
  CHECK(runner::resident_share(files) < 0.05);
  runner::warm_up(files);
  CHECK(runner::resident_share(files) > 0.95);

  const MappedFile mapped(files.front(), Fault::input);
  REQUIRE(std::string_view(reinterpret_cast<const char*>(mapped.bytes().data()), content.size()) == content);
  runner::evict(files);
  CHECK(runner::resident_share(files) > 0.95);
}
