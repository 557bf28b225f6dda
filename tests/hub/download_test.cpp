#include <algorithm>
#include <csignal>
#include <thread>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.hpp"
#include "wisdom/core/interrupt.hpp"

namespace wisdom::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::chrono_literals;

const std::string kWeights = "model.safetensors";
constexpr int kInterrupted = 130;

/// A process of its own, since an interrupt can't be taken back. It holds the signal until it can catch it.
pid_t locate_in_child(const HubFixture& fixture) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const pid_t child = fork();
  if (child == 0) catch_interrupts();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  REQUIRE(child >= 0);
  if (child > 0) return child;
  alarm(60);
  try {
    _exit(content_of(*fixture.locate().weights) == weights() ? 0 : 1);
  } catch (const Interrupted&) {
    _exit(kInterrupted);
  } catch (...) {
    _exit(2);
  }
}

int exit_code(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/// Takes the lock on the weights as another program would.
Descriptor hold_lock(const HubFixture& fixture) {
  const auto path = fixture.scratch.write("home/hub/.locks/models--acme--tiny/" + kWeightsEtag + ".lock", "");
  Descriptor lock(open(path.c_str(), O_RDWR));
  REQUIRE(flock(lock.get(), LOCK_EX) == 0);
  return lock;
}

void await_questions_about_weights(HubFixture& fixture, std::size_t count) {
  const auto deadline = Clock::now() + 60s;
  for (std::size_t seen = 0; seen < count && Clock::now() < deadline; std::this_thread::sleep_for(5ms)) {
    seen += fixture.taken("HEAD", kWeights, &Seen::name).size();
  }
}

TEST_CASE_METHOD(HubFixture, "a refusal is explained and not repeated", "[hub]") {
  const auto refusal = [&](int status, const Headers& headers) {
    server.plan({.method = "HEAD", .name = "modules.json", .status = status, .headers = headers});
    auto message = failure(Fault::model_missing);
    CHECK(server.take_requests().size() == 1);
    return message;
  };
  CHECK_THAT(refusal(401, {}), ContainsSubstring("no such model, or it is private"));
  CHECK_THAT(refusal(401, {{"X-Error-Code", "GatedRepo"}}), ContainsSubstring("gated"));
  CHECK_THAT(refusal(401, {{"X-Error-Message", "Invalid credentials in Authorization header"}}),
             ContainsSubstring("token is not valid"));
  CHECK_THAT(refusal(403, {}), ContainsSubstring("not available"));
  CHECK_THAT(refusal(404, {{"X-Error-Code", "RevisionNotFound"}}), ContainsSubstring("--revision"));
  CHECK_THAT(refusal(429, {{"Retry-After", "86400"}}), ContainsSubstring("a wait of 86400 s"));
}

TEST_CASE_METHOD(HubFixture, "passing failures are retried five times", "[hub]") {
  server.plan({.method = "HEAD", .name = kWeights, .times = 11, .status = 503});
  server.plan({.method = "GET", .name = kWeights, .times = 2, .status = 500});
  CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("503"));
  CHECK(taken("HEAD", kWeights, &Seen::name).size() == 6);
  const auto located = locate(hub::Network::revalidate);
  CHECK(content_of(*located.weights) == weights());
  CHECK_THAT(located.warnings.at(0), ContainsSubstring("includes a wait"));
}

TEST_CASE_METHOD(HubFixture, "the hub's hint sets the wait", "[hub]") {
  server.plan({.method = "HEAD", .name = kWeights, .status = 429, .headers = {{"Retry-After", "150"}}});
  server.plan({.method = "GET", .name = kWeights, .status = 429, .headers = {{"RateLimit", R"("api";r=0;t=150)"}}});
  const auto start = Clock::now();
  std::ignore = locate();
  CHECK(Clock::now() - start >= 300 * retry_policy.wait_unit);
}

TEST_CASE_METHOD(HubFixture, "the token follows a redirect on the hub, but not to another port", "[hub]") {
  StandIn storage;
  storage.publish(kCommit, plain_model());
  scratch.write("home/token", " hf_secret\r\n");
  for (const char* method : {"HEAD", "GET"}) {
    server.plan({.method = method,
                 .name = "config.json",
                 .status = 307,
                 .headers = {{"Location", "/moved/resolve/main/config.json"}}});
    server.plan({.method = method,
                 .name = kWeights,
                 .status = 302,
                 .headers = {{"Location", storage.url() + "/resolve/main/" + kWeights},
                             {"ETag", "\"other\""},
                             {"X-Linked-Etag", "W/\"" + kWeightsEtag + "\""},
                             {"X-Linked-Size", "10000"}}});
  }
  CHECK(content_of(*locate().weights) == weights());
  const auto requests = server.take_requests();
  CHECK(std::ranges::count(requests, "/moved/resolve/main/config.json", &Seen::target) == 2);
  CHECK(std::ranges::count(requests, "Bearer hf_secret", &Seen::authorization) == std::ssize(requests));
  const auto elsewhere = storage.take_requests();
  REQUIRE(elsewhere.size() == 1);
  CHECK(elsewhere[0].authorization.empty());

  const Variable withheld("HF_HUB_DISABLE_IMPLICIT_TOKEN", "true");
  std::ignore = locate(hub::Network::revalidate);
  CHECK(taken("HEAD", kWeights, &Seen::authorization) == Names{""});
}

TEST_CASE_METHOD(HubFixture, "a redirect is followed until an answer describes the file", "[hub]") {
  const Variable token("HF_TOKEN", "hf_secret");
  StandIn other;
  other.publish(kCommit, plain_model());
  for (const auto& [name, host] : {std::pair("config.json", server.url()), std::pair("tokenizer.json", other.url())}) {
    server.plan(
        {.method = "HEAD", .name = name, .status = 308, .headers = {{"Location", host + "/new/resolve/main/" + name}}});
  }
  server.plan({.method = "HEAD",
               .name = kWeights,
               .status = 302,
               .headers = {{"Location", "/storage"}, {"X-Linked-Etag", kWeightsEtag}, {"X-Linked-Size", "10000"}}});
  CHECK(content_of(*locate().weights) == weights());
  const auto elsewhere = other.take_requests();
  REQUIRE(elsewhere.size() == 1);
  CHECK(elsewhere[0].authorization.empty());
}

TEST_CASE_METHOD(HubFixture, "a deadline ends the wait for an answer, and for a retry", "[hub]") {
  retry_policy.wait_unit = 1h;
  retry_policy.deadline = Clock::now() + 200ms;
  SECTION("an answer") { server.plan({.method = "HEAD", .name = "modules.json", .stalls = true}); }
  SECTION("a retry") { server.plan({.method = "HEAD", .name = "modules.json", .status = 503}); }
  CHECK_THAT(failure(Fault::model_missing, hub::Network::revalidate), ContainsSubstring("the time was up"));
}

TEST_CASE_METHOD(HubFixture, "a graph whose data would lie outside its folder gets none fetched", "[hub]") {
  const auto field = [](int number, const std::string& bytes) {
    const int key = number * 8 + 2;
    auto text = key < 128 ? std::string{static_cast<char>(key)} : std::string{static_cast<char>(key), '\1'};
    return text.append(1, static_cast<char>(bytes.size())).append(bytes);
  };
  // The numbers are those of onnx.proto's fields.
  const auto tensor = field(13, field(1, "location") + field(2, "../../escaped"));
  const auto constant = field(5, field(5, tensor));
  const auto graph = [&](const std::string& content) { return field(7, content); };
  std::string model;
  SECTION("an initializer") { model = graph(field(5, tensor)); }
  SECTION("a sparse one") { model = graph(field(15, field(1, tensor))); }
  SECTION("a constant") { model = graph(field(1, constant)); }
  SECTION("in a function") { model = graph("") + field(25, field(7, constant)); }
  SECTION("in the first of two parts") { model = graph(field(5, tensor)) + graph(""); }
  server.publish(kCommit, {{"model.onnx", model}});
  request.parts = {.config = false, .tokenizer = false, .format = hub::Format::onnx};
  CHECK_THAT(failure(Fault::model_files), ContainsSubstring("not inside its folder"));
  CHECK(server.take_requests().back().name == "model.onnx");
}

TEST_CASE_METHOD(HubFixture, "credentials appear in no message", "[hub]") {
  const Variable token("HF_TOKEN", "hf_secret");
  const Variable endpoint("HF_ENDPOINT", server.url().insert(7, "Aladdin:open%20sesame@"));
  server.plan({.method = "HEAD",
               .name = "modules.json",
               .status = 401,
               .headers = {{"X-Error-Message", "no hf_secret, no open sesame"}}});
  CHECK_THAT(failure(Fault::model_missing),
             ContainsSubstring("no [token], no [token]") && !ContainsSubstring("Aladdin"));
  // The example in RFC 7617.
  CHECK(taken("HEAD", "modules.json", &Seen::authorization) == Names{"Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="});
  const Variable malformed("HF_ENDPOINT", server.url().insert(7, "Aladdin:open/sesame@"));
  CHECK_THAT(failure(Fault::input), ContainsSubstring("HF_ENDPOINT") && !ContainsSubstring("sesame"));
}

TEST_CASE_METHOD(HubFixture, "requests go through the proxy that libcurl's variables name", "[hub]") {
  const ClosedPort port;
  const Variable endpoint("HF_ENDPOINT", port.url());
  const Variable proxy("http_proxy", server.url());
  const Variable exceptions("no_proxy", "localhost");
  CHECK(content_of(*locate().weights) == weights());
}

TEST_CASE_METHOD(HubFixture, "an answer that would lead out of the cache or the web is refused", "[hub]") {
  for (const char* header : {"X-Repo-Commit", "ETag"}) {
    server.plan({.method = "HEAD", .name = "config.json", .headers = {{header, "../../../../escaped"}}});
    CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("gave no valid"));
  }
  const auto local = "file://" + scratch.write("local", "{}").string();
  server.plan({.method = "GET", .name = "config.json", .status = 302, .headers = {{"Location", local}}});
  CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("Unsupported protocol"));
  const Headers circle = {{"Location", "config.json"}};
  server.plan({.method = "GET", .name = "config.json", .times = 99, .status = 302, .headers = circle});
  CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("too many redirects"));
  CHECK_FALSE(fs::exists(scratch / "escaped"));
}

TEST_CASE_METHOD(HubFixture, "a cut transfer resumes for as long as it gains ground", "[hub]") {
  retry_policy.retries = 1;
  server.plan({.method = "GET", .name = kWeights, .times = 3, .cut_after = 3001});
  CHECK(content_of(*locate().weights) == weights());
  CHECK(taken("GET", kWeights, &Seen::range) == Names{"", "bytes=3001-", "bytes=6002-", "bytes=9003-"});
}

TEST_CASE_METHOD(HubFixture, "a server that ignores ranges starts the file again", "[hub]") {
  server.plan({.method = "GET", .name = kWeights, .times = 6, .cut_after = 3001, .ignores_range = true});
  CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("cannot get model.safetensors"));
  server.plan({.method = "GET", .name = kWeights, .ignores_range = true});
  server.take_requests();
  CHECK(content_of(*locate().weights) == weights());
  CHECK(taken("GET", kWeights, &Seen::range) == Names{"bytes=3001-"});
}

TEST_CASE_METHOD(HubFixture, "a stalled transfer times out, and the next run resumes it", "[hub]") {
  request.parts = {.config = false, .tokenizer = false};
  retry_policy.retries = 0;
  server.plan({.method = "GET", .name = kWeights, .cut_after = 4000, .stalls = true});
  {
    const Variable timeout("HF_HUB_DOWNLOAD_TIMEOUT", "0.5");
    CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("nothing came for"));
  }
  CHECK_FALSE(fs::exists(blob));
  CHECK(content_of(*locate().weights) == weights());
  CHECK(taken("GET", kWeights, &Seen::range) == Names{"", "bytes=4000-"});
  CHECK_FALSE(fs::exists(partial));
}

TEST_CASE_METHOD(HubFixture, "a damaged leftover is fetched again", "[hub]") {
  SECTION("short") { scratch.write(partial, "wrong"); }
  SECTION("too long") { scratch.write(partial, weights() + "!"); }
  CHECK(content_of(*locate().weights) == weights());
}

TEST_CASE_METHOD(HubFixture, "wrong content never becomes a blob", "[hub]") {
  server.plan({.method = "GET", .name = "config.json", .content = "[]"});
  CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("checksum " + kConfigEtag));
  CHECK(fs::is_empty(repo / "blobs"));
  for (const std::size_t size : {10'000U, 10'001U}) {
    server.plan({.method = "GET", .name = kWeights, .content = std::string(size, 'x')});
    CHECK_THAT(failure(Fault::model_missing), ContainsSubstring(size == 10'000 ? "checksum" : "more than"));
    CHECK_FALSE(fs::exists(blob));
    CHECK_FALSE(fs::exists(partial));
  }
}

TEST_CASE_METHOD(HubFixture, "a full disk is named", "[hub]") {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{5000, usual.rlim_max};
  const auto handler = signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const auto message = failure(Fault::model_missing);
  setrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, handler);
  CHECK_THAT(message, ContainsSubstring("File too large") && ContainsSubstring("HF_HUB_CACHE"));
}

TEST_CASE_METHOD(HubFixture, "two downloads at once fetch a file once", "[hub]") {
  const auto lock = hold_lock(*this);
  const auto children = {locate_in_child(*this), locate_in_child(*this)};
  await_questions_about_weights(*this, 2);
  flock(lock.get(), LOCK_UN);
  for (const auto child : children) CHECK(exit_code(child) == 0);
  CHECK(taken("GET", kWeights, &Seen::name).size() == 1);
}

TEST_CASE_METHOD(HubFixture, "an interrupt ends every kind of wait", "[hub]") {
  Descriptor lock;
  retry_policy.wait_unit = 1h;
  const Variable timeout("HF_HUB_DOWNLOAD_TIMEOUT", "3600");
  SECTION("for a lock") { lock = hold_lock(*this); }
  SECTION("for an answer") { server.plan({.method = "HEAD", .name = kWeights, .stalls = true}); }
  SECTION("for content") { server.plan({.method = "GET", .name = kWeights, .cut_after = 10, .stalls = true}); }
  SECTION("before a retry") { server.plan({.method = "HEAD", .name = kWeights, .status = 503}); }
  const auto child = locate_in_child(*this);
  await_questions_about_weights(*this, 1);
  std::this_thread::sleep_for(50ms);
  kill(child, SIGTERM);
  CHECK(exit_code(child) == kInterrupted);
}

}  // namespace
}  // namespace wisdom::test
