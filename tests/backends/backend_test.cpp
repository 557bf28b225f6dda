#include "wisdom/backends/backend.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;

namespace {

Settings typed(const std::vector<std::pair<std::string, std::string>>& flags) {
  Settings settings;
  for (const auto& [name, value] : flags) backends::assign_checked(settings, name, value);
  return settings;
}

}  // namespace

TEST_CASE("without --backend, a worker, a script or the model's extension chooses it", "[backends]") {
  CHECK(backends::backend_of(typed({{"model", "a/b"}})).name == "libtorch");
  CHECK(backends::backend_of(typed({{"model", "a.onnx"}})).name == "onnxruntime");
  CHECK(backends::backend_of(typed({{"model", "a.xml"}})).name == "openvino");
  CHECK(backends::backend_of(typed({{"model", "a.onnx"}, {"backend", "openvino"}})).name == "openvino");
  CHECK(backends::backend_of(typed({{"model", "a.onnx"}, {"script", "s.py"}})).name == "script");
  CHECK(backends::backend_of(typed({{"model", "a.onnx"}, {"worker", "./w"}})).name == "worker");
}

TEST_CASE("an option that the back end would ignore is refused, with a back end that takes it", "[backends]") {
  const auto settings = typed({{"model", "a.onnx"}, {"requests", "4"}});
  const auto message = test::error_of(Fault::input, [&] { backends::check_settings(settings); });
  CHECK_THAT(message, ContainsSubstring("--requests means nothing to --backend onnxruntime"));
  CHECK_THAT(message, ContainsSubstring("use --backend openvino"));
}

TEST_CASE("among several back ends, an option stays with those that take it", "[backends]") {
  std::vector cases{typed({{"model", "m"}, {"backend", "libtorch"}, {"python", "p"}}),
                    typed({{"model", "m"}, {"backend", "transformers"}, {"python", "p"}})};
  backends::drop_inapplicable(cases);
  CHECK_FALSE(cases[0].python);
  CHECK(cases[1].python == "p");
}

TEST_CASE("every option has a back end that takes it", "[backends]") {
  for (const auto& option : settings::options()) {
    CAPTURE(option.name);
    CHECK(
        std::ranges::any_of(backends::all(), [&](const auto& one) { return !option.needs || one.can(*option.needs); }));
  }
}

TEST_CASE("an unknown back end is refused as a flag, and can be read from a later version's record", "[backends]") {
  CHECK_THAT(test::error_of(Fault::input, [] { typed({{"backend", "later"}}); }), ContainsSubstring("libtorch"));
  CHECK(backends::backend_of({.backend = "later"}).name == "later");
}
