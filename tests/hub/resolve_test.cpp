#include "wisdom/backends/resolve.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_vector.hpp>

#include "fixture.hpp"

namespace wisdom::backends {
namespace {

using Catch::Matchers::VectorContains;

struct ResolveFixture : test::HubFixture {
  void publish(std::map<std::string, std::string> files) {
    files.merge(test::plain_model());
    server.publish(test::kCommit, files);
  }

  [[nodiscard]] test::Names files(const Settings& settings, hub::Network network = hub::Network::fetch_missing) const {
    test::Names names;
    for (const auto& file : identify(resolve(settings, network, {}, retry_policy)).files) names.push_back(file.name);
    return names;
  }
};

TEST_CASE_METHOD(ResolveFixture, "a script gets the files of a model's processor", "[hub]") {
  publish({{"preprocessor_config.json", "{}"}, {"chat_template.jinja", "{{ messages }}"}});
  const auto names = files({.model = "acme/tiny", .script = "model.py"});
  CHECK_THAT(names, VectorContains<std::string>("preprocessor_config.json") &&
                        VectorContains<std::string>("chat_template.jinja"));
}

TEST_CASE_METHOD(ResolveFixture, "code in another repository is fetched and recorded, if it is trusted", "[hub]") {
  publish({{"config.json", R"({"auto_map": {"AutoModel": "acme/code--net.Net"}, "limit": Infinity})"},
           {"net.py", "from .layers import Layer"},
           {"layers.py", "class Layer: ..."}});
  Settings settings{.model = "acme/tiny", .backend = "transformers"};
  CHECK_THAT(files(settings), !VectorContains<std::string>("acme/code--net.py"));
  settings.trust_remote_code = true;
  CHECK_THAT(files(settings),
             VectorContains<std::string>("acme/code--net.py") && VectorContains<std::string>("acme/code--layers.py"));
  CHECK(fs::exists(scratch / "home/hub/models--acme--code/snapshots" / test::kCommit / "layers.py"));
}

TEST_CASE_METHOD(ResolveFixture, "--revalidate asks only once about the files that few models have", "[hub]") {
  server.omit_error_codes();
  const Settings settings{.model = "acme/tiny"};
  std::ignore = files(settings, hub::Network::revalidate);
  CHECK(taken("HEAD", "adapter_config.json", &test::Seen::name).size() == 1);
  std::ignore = files(settings, hub::Network::revalidate);
  CHECK(taken("HEAD", "adapter_config.json", &test::Seen::name).empty());
}

}  // namespace
}  // namespace wisdom::backends
