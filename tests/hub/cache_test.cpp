#include <algorithm>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "fixture.hpp"

namespace wisdom::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using hub::Network;

const Names kPlainFiles = {"config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"};

/// A cache with a snapshot of these files, which knows nothing of any others.
void fill_cache(const HubFixture& fixture, const Names& names) {
  fixture.scratch.write(fixture.repo / "refs/main", kCommit);
  for (const auto& name : names) fixture.scratch.write(fixture.snapshot / name, plain_model().at(name));
}

TEST_CASE_METHOD(HubFixture, "a download lays the cache out as Python's client does", "[hub]") {
  std::map<std::string, std::uint64_t> finished;
  progress.download = [&](const std::string& name, std::uint64_t done, std::uint64_t total) {
    if (done == total) finished[name] = total;
  };
  const auto located = locate();
  CHECK(names_of(located) == kPlainFiles);
  CHECK(located.folder == snapshot);
  CHECK(located.commit == kCommit);
  CHECK(located.downloaded);
  CHECK(located.warnings.empty());
  CHECK(located.files.front().etag == kConfigEtag);
  CHECK(located.files.back().etag == kWeightsEtag);
  CHECK(content_of(repo / "refs/main") == kCommit);
  CHECK(fs::read_symlink(snapshot / "config.json") == "../../blobs/" + kConfigEtag);
  CHECK(content_of(*located.weights) == weights());
  CHECK(fs::exists(repo / ".no_exist" / kCommit / "modules.json"));
  CHECK(fs::exists(repo / "../.locks/models--acme--tiny" / (kWeightsEtag + ".lock")));
  CHECK(std::distance(fs::directory_iterator(repo / "blobs"), {}) == 4);
  CHECK(finished.size() == 4);
  CHECK(finished["model.safetensors"] == 10'000);

  server.take_requests();
  for (const auto network : {Network::none, Network::fetch_missing}) {
    const auto again = locate(network);
    CHECK(names_of(again) == kPlainFiles);
    CHECK(again.files.back().etag == kWeightsEtag);
    CHECK_FALSE(again.downloaded);
  }
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(HubFixture, "subfolders and revisions with slashes are encoded and cached", "[hub]") {
  auto files = plain_model();
  files["modules.json"] = R"([{"type": "x.Transformer", "path": ""}, {"type": "x.Pooling", "path": "1 Pool?"}])";
  files["1 Pool?/config.json"] = "{}";
  server.publish(kCommit, files);
  request.revision = "refs/pr/1";
  CHECK(locate().encoder_folder == snapshot);
  CHECK(server.take_requests().front().target == "/acme/tiny/resolve/refs%2Fpr%2F1/modules.json");
  CHECK(content_of(repo / "refs/refs/pr/1") == kCommit);
  CHECK(fs::read_symlink(snapshot / "1 Pool?/config.json") == "../../../blobs/" + kConfigEtag);
  request.revision = "../../x";
  CHECK_THAT(failure(Fault::input), ContainsSubstring("--revision"));
}

TEST_CASE_METHOD(HubFixture, "missing files are fetched at the cached commit", "[hub]") {
  fill_cache(*this, {"config.json"});
  CHECK(names_of(locate()) == kPlainFiles);
  for (const auto& seen : server.take_requests()) {
    CHECK(seen.revision == kCommit);
    CHECK(seen.name != "config.json");
  }
  fs::remove(blob);
  server.publish(kNextCommit, plain_model());
  CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("answered for commit " + kNextCommit));
  server.publish(kCommit, plain_model());
  CHECK(content_of(*locate().weights) == weights());
}

TEST_CASE_METHOD(HubFixture, "revalidating asks once for each file, on a connection of its own", "[hub]") {
  std::ignore = locate();
  server.take_requests();
  int last_port = 0;
  for (int call = 0; call < 2; ++call) {
    CHECK_FALSE(locate(Network::revalidate).downloaded);
    const auto requests = server.take_requests();
    REQUIRE(requests.size() == 7);  // Four files, and three that are absent.
    CHECK(requests.front().revision == "main");
    CHECK(std::ranges::count(requests, "HEAD", &Seen::method) == 7);
    // The stand-in hangs up after each 404, so only the requests between those can share a connection.
    CHECK(requests[1].client_port == requests[3].client_port);
    CHECK(requests.front().client_port != last_port);
    last_port = requests.back().client_port;
  }

  request.revision = kCommit;
  CHECK(locate(Network::revalidate).commit == kCommit);
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(HubFixture, "revalidating moves the branch once all that changed has arrived", "[hub]") {
  std::ignore = locate();
  auto files = plain_model();
  files["config.json"] = "[3]";
  server.publish(kNextCommit, files);
  server.plan({.method = "HEAD", .name = "model.safetensors", .status = 403});
  CHECK_THAT(failure(Fault::model_missing, Network::revalidate), ContainsSubstring("403"));
  CHECK(locate(Network::none).commit == kCommit);

  server.take_requests();
  CHECK(content_of(locate(Network::revalidate).folder / "config.json") == "[3]");
  CHECK(taken("GET", "model.safetensors", &Seen::name).empty());
  CHECK(locate(Network::none).commit == kNextCommit);
}

TEST_CASE_METHOD(HubFixture, "offline, the cache alone answers", "[hub]") {
  const Variable offline("HF_HUB_OFFLINE", "Yes");
  CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("HF_HUB_OFFLINE"));
  fill_cache(*this, {"config.json", "vocab.txt"});
  CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("has no model.safetensors"));
  fill_cache(*this, {"pytorch_model.bin"});
  CHECK(names_of(locate()) == Names{"config.json", "vocab.txt", "pytorch_model.bin"});
  CHECK_THAT(locate().warnings.at(0), ContainsSubstring("modules.json or tokenizer_config.json"));
  CHECK(locate(Network::none).warnings.empty());
  CHECK_THAT(failure(Fault::model_missing, Network::revalidate), ContainsSubstring("--revalidate"));
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(HubFixture, "a hub in trouble gets one request when the cache would do", "[hub]") {
  fill_cache(*this, kPlainFiles);
  retry_policy.brief_answer = std::chrono::milliseconds(200);
  SECTION("it fails") { server.plan({.method = "HEAD", .name = "modules.json", .status = 503}); }
  SECTION("it stalls") { server.plan({.method = "HEAD", .name = "modules.json", .stalls = true}); }
  const auto located = locate();
  CHECK(names_of(located) == kPlainFiles);
  REQUIRE(located.warnings.size() == 1);
  CHECK_THAT(located.warnings[0], ContainsSubstring("without modules.json,") && ContainsSubstring(server.url()));
  CHECK(server.take_requests().size() <= 1);
}

TEST_CASE_METHOD(HubFixture, "an unreachable hub is an error when it is timed or needed", "[hub]") {
  const ClosedPort port;
  const Variable endpoint("HF_ENDPOINT", port.url());
  fill_cache(*this, {"config.json", "model.safetensors"});
  CHECK_THAT(failure(Fault::model_missing), ContainsSubstring(port.url()));
  fill_cache(*this, kPlainFiles);
  CHECK(names_of(locate()) == kPlainFiles);
  CHECK_THAT(failure(Fault::model_missing, Network::revalidate), ContainsSubstring(port.url()));
}

TEST_CASE_METHOD(HubFixture, "a bare 404 writes no marker, but spares a later warning", "[hub]") {
  server.omit_error_codes();
  CHECK(names_of(locate()) == kPlainFiles);
  CHECK_FALSE(fs::exists(repo / ".no_exist"));
  const ClosedPort port;
  const Variable endpoint("HF_ENDPOINT", port.url());
  CHECK(locate().warnings.empty());
  fs::remove_all(scratch / "own");
  CHECK(locate().warnings.size() == 1);
}

TEST_CASE_METHOD(HubFixture, "a model that lacks a file is told from one that isn't there", "[hub]") {
  server.omit_error_codes();
  server.publish(kCommit, {});
  CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("404"));
  CHECK_FALSE(fs::exists(repo));
  server.publish(kCommit, {{"config.json", "{}"}});
  CHECK_THAT(failure(Fault::model_files), ContainsSubstring("has no model.safetensors"));
}

TEST_CASE_METHOD(HubFixture, "a cache that can't be written works only if it is complete", "[hub]") {
  // Permissions don't bind root, but a file in a folder's place does.
  scratch.write(repo / "blobs", "");
  scratch.write(repo / ".no_exist", "");
  CHECK_THAT(failure(Fault::model_missing), ContainsSubstring("cannot write") && ContainsSubstring("HF_HUB_CACHE"));
  fill_cache(*this, {"config.json", "tokenizer.json", "model.safetensors"});
  CHECK_THAT(locate().warnings.at(0), ContainsSubstring("tokenizer_config.json"));
  fill_cache(*this, kPlainFiles);
  CHECK(locate().warnings.empty());
}

TEST_CASE_METHOD(HubFixture, "variables choose the cache's place and form", "[hub]") {
  const Variable home("HOME", scratch.path());
  const Variable part("WISDOM_PART", "x");
  const Variable cache("HF_HUB_CACHE", "~/$WISDOM_PART/${WISDOM_PART}y/$WISDOM_UNSET");
  const Variable no_links("HF_HUB_DISABLE_SYMLINKS", "1");
  const auto located = locate();
  CHECK(located.folder == scratch / "x/xy/$WISDOM_UNSET/models--acme--tiny/snapshots" / kCommit);
  CHECK_FALSE(fs::is_symlink(*located.weights));
  CHECK(hub::identify(located.files.back()) == kWeightsEtag);
}

}  // namespace
}  // namespace wisdom::test
