#include "served.hpp"

using namespace wisdom;
using namespace wisdom::test;

namespace {

struct Misdeed {
  std::string orders, status, stage;
  Words said;
  Words flags;
};

}  // namespace

TEST_CASE_METHOD(Bench, "each fault gives its status, its stage, what the server said and its log", "[server]") {
  const Words brief{"--timeout", "700ms"};
  const Words embeddings{"--api", "embeddings"};
  for (const auto& [orders, status, stage, said, flags] : std::vector<Misdeed>{
           {"exit=3", "failed", "startup", {"the server exited with code 3"}},
           {"exit=0", "failed", "startup", {"foreground"}},
           {"listen_ms=60000", "timeout", "startup", {"nothing listens on 127.0.0.1:"}, brief},
           {"ready_ms=60000", "timeout", "checkpoint", {"status 503", "Loading model"}, brief},
           {"unavailable_ms=60000", "timeout", "first_inference", {"status 503", "still loading"}, brief},
           {"owner=library models=2", "failed", "checkpoint", {"model-0, model-1", "--model"}},
           {"status=401", "failed", "first_inference", {"status 401", "go away", "WISDOM_BENCH_API_KEY"}},
           {"status=404", "failed", "first_inference", {"status 404", "/v1/chat/completions", "go away"}},
           {"status=429", "failed", "first_inference", {"status 429", "go away"}},
           {"status=200", "failed", "first_inference", {"status 200 and an error", "go away"}},
           {"redirect journal=journal", "failed", "first_inference", {"status 307", "No redirect"}},
           {"html", "failed", "first_inference", {"HTML", "Please log in"}},
           {"huge", "failed", "first_inference", {"limit of 16.0 MB"}, embeddings},
           {"drops=1", "failed", "first_inference", {"0 results for 1 input"}, embeddings},
           {"cut", "failed", "first_inference", {"cut its answer", "2 chunks"}},
           {"cut=cleanly", "failed", "first_inference", {"cut its answer", "2 chunks"}},
           {"error_event", "failed", "first_inference", {"broke off", "out of cheese"}},
           {"stall", "timeout", "first_inference", {"status 200", "2 chunks"}, brief},
           {"endless", "failed", "first_inference", {"no end"}},
           {"dies", "crashed", "first_inference", {"the server died of SIGSEGV"}},
           {"exit_at=3", "failed", "inference", {"the server exited with code 7"}}}) {
    INFO(orders);
    const auto result = measure(joined({"--serve", serving("pid_file=pids " + orders)}, flags), 3);
    CHECK(result["status"] == status);
    CHECK(result["failure"]["stage"] == stage);
    for (const auto& text : said) CHECK_THAT(result["failure"]["message"], ContainsSubstring(text));
    CHECK_THAT(result["failure"]["log"], ContainsSubstring("starting"));
    CHECK_FALSE(result["summary"].contains("sentence_latency_ns"));
  }
  CHECK(requests("/predict").empty());
  CHECK(std::ranges::none_of(pids(), is_alive));
}

TEST_CASE_METHOD(Bench, "a server that isn't there fails at once", "[server]") {
  CHECK_THAT(measure({"--serve", "no-such-program {port}"}, 3)["failure"]["message"],
             ContainsSubstring("cannot start the server no-such-program"));
  const auto gone = Running({}).url();
  CHECK_THAT(measure({"--url", gone}, 3)["failure"]["message"], ContainsSubstring("cannot reach a server"));
  CHECK_THAT(last.err, ContainsSubstring("failed before it listened"));
}
