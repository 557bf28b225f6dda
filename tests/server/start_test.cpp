#include <csignal>

#include "served.hpp"

using namespace wisdom;
using namespace wisdom::test;

TEST_CASE_METHOD(Bench, "each wait of a server's start is in its own stage", "[server]") {
  const auto result = measure({"--serve", serving("listen_ms=200 ready_ms=450 lazy_ms=700"), "--api", "embeddings"});
  CHECK(within(ms_at(result, "stages_ns/startup"), 200, 430));
  CHECK(within(ms_at(result, "stages_ns/checkpoint"), 380, 680));
  CHECK(within(ms_at(result, "stages_ns/first_inference"), 700, 1100));
  CHECK(within(ms_at(result, "time_to_first_answer_ns"), 1340, 2000));
  CHECK(result["summary"]["stages_ns"].size() == 3);
  CHECK(ms_at(result, "sentence_latency_ns") < 200);
  CHECK_THAT(last.err, ContainsSubstring("until it listens") && ContainsSubstring("until it is ready") &&
                           ContainsSubstring("1 fresh server"));
  CHECK_THAT(read_file(folder / "out" / result["log_file"].get<std::string>(), Fault::input),
             ContainsSubstring("starting"));
}

TEST_CASE_METHOD(Bench, "only an answer proves that a server is ready", "[server]") {
  const auto result = measure({"--serve", serving("health=/none unavailable_ms=400"), "--api", "embeddings"});
  CHECK(ms_at(result, "stages_ns/checkpoint") < 200);
  CHECK(within(ms_at(result, "time_to_first_answer_ns"), 390, 900));
  const auto own = measure({"--serve", serving("health=/v2/ready ready_ms=400"), "--ready", "/v2/ready"});
  CHECK(ms_at(own, "stages_ns/checkpoint") > 330);
}

TEST_CASE_METHOD(Bench, "memory and CPU time are those of the server's tree, without the client", "[server]") {
  const auto plain = measure({"--serve", serving("first_ms=30"), "--api", "embeddings"});
  const auto large =
      measure({"--serve", serving("megabytes=60 child_megabytes=90 listen_ms=300 burn_ms=20"), "--api", "embeddings"});
  const double plain_megabytes = ms_at(plain, "peak_rss_bytes");
  CHECK(within(ms_at(large, "peak_rss_bytes") - plain_megabytes, 148, 156));
  CHECK(plain["processes"][0]["descendants_bytes"] == 0);
  CHECK(within(ms_at(large, "calls/cpu_time_ns"), 19, 30));
  CHECK(ms_at(plain, "calls/cpu_time_ns") < 10);
}

TEST_CASE_METHOD(Bench, "each sample is a fresh server, which is gone when the case ends", "[server]") {
  std::ignore = measure({"--serve", serving("pid_file=pids"), "--processes", "3"});
  CHECK(pids().size() == 3);
  for (const int signal : {SIGINT, SIGKILL}) {
    const auto before = pids().size();
    Program program(folder, {"--serve", serving("pid_file=pids stall")});
    eventually([&] { return pids().size() > before; });
    program.signal(signal);
    std::ignore = program.wait();
  }
  eventually([&] { return std::ranges::none_of(pids(), is_alive); });
}

TEST_CASE_METHOD(Bench, "a port that something else answers on is refused, and sent nothing", "[server]") {
  const Running other({"journal=" + (folder / "journal").string()});
  const auto result = measure({"--serve", "sleep 60", "--url", other.url()}, 3);
  CHECK_THAT(result["failure"]["message"], ContainsSubstring("something else already listens"));
  CHECK_FALSE(fs::exists(folder / "journal"));
}

TEST_CASE_METHOD(Bench, "a running server has no load or memory, and its rounds have new connections", "[server]") {
  const Running server({"first_ms=20", "journal=" + (folder / "journal").string()});
  const auto result = measure({"--url", server.url() + "/v1/", "--api", "embeddings", "--processes", "3"});
  for (const char* absent : {"load_ns", "time_to_first_answer_ns", "peak_rss_bytes", "stages_ns"})
    CHECK_FALSE(result["summary"].contains(absent));
  CHECK_FALSE(result["summary"]["calls"].contains("cpu_time_ns"));
  CHECK(ms_at(result, "sentence_latency_ns") >= 20);
  CHECK_THAT(notes_of(result), ContainsSubstring("share one process"));
  std::set<int> connections;
  for (const auto& request : requests("/v1/embeddings")) connections.insert(request["connection"].get<int>());
  CHECK(connections.size() == 3);
  CHECK(run_program(folder, {"--url", server.url(), "--cache", "cold"}).code == 2);
}

TEST_CASE_METHOD(Bench, "a server's environment has --env, and no thread count that wasn't asked for", "[server]") {
  const Variable unset("OMP_NUM_THREADS", std::nullopt);
  const auto log_of = [&](const Words& words) {
    return measure(joined({"--serve", serving("exit=1")}, words), 3)["failure"]["log"].get<std::string>();
  };
  CHECK_THAT(log_of({"--env", "SHOWN=a b"}), ContainsSubstring("its SHOWN is a b") && !ContainsSubstring("OMP"));
  CHECK_THAT(log_of({"--threads", "1"}), ContainsSubstring("its OMP_NUM_THREADS is 1"));
  const auto worker = measure({"--worker", fmt::format("'{}' exit=1", test_server_program()), "--env", "SHOWN=c"}, 3);
  CHECK_THAT(worker["failure"]["log"], ContainsSubstring("its SHOWN is c"));
  CHECK_THAT(worker["id"], ContainsSubstring("env=SHOWN=c"));
}

TEST_CASE_METHOD(Bench, "a local --model is the name to send, and the files whose cache state is kept", "[server]") {
  folder.write("weights/model.bin", std::string(100'000, 'x'));
  const auto result = measure({"--serve", serving("journal=journal"), "--model", "weights", "--cache", "cold"});
  CHECK(result["model"]["files"][0]["name"] == "model.bin");
  CHECK(result["processes"][0].contains("resident_share"));
  CHECK(requests("/v1/chat/completions").at(0)["body"]["model"] == "weights");
  CHECK_FALSE(measure({"--serve", serving(""), "--model", "acme/unknown"})["model"].contains("files"));
}
