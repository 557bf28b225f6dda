#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "fixture.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;

TEST_CASE_METHOD(test::HubFixture, "a quantisation chooses one of a repository's GGUF files, with its parts", "[hub]") {
  server.publish(test::kCommit, {{"README.md", "r"},
                                 {"m-BF16.gguf", "1"},
                                 {"m-F16.gguf", "2"},
                                 {"mmproj-F16.gguf", "3"},
                                 {"m.Q4_K_M.gguf", "4"},
                                 {"Q8_0/m-Q8_0-00001-of-00002.gguf", "5"},
                                 {"Q8_0/m-Q8_0-00002-of-00002.gguf", "6"}});
  request.parts = {.format = hub::Format::gguf};
  CHECK_THAT(failure(Fault::input),
             ContainsSubstring("m-BF16.gguf, m-F16.gguf, m.Q4_K_M.gguf") && ContainsSubstring("--quantization"));
  request.parts.quantization = "Q4_K";
  CHECK_THAT(failure(Fault::input), ContainsSubstring("no GGUF files of the model are in Q4_K"));
  request.parts.quantization = "f16";
  CHECK(test::names_of(locate()) == test::Names{"m-F16.gguf"});
  request.parts.quantization = "q8_0";
  const test::Names parts{"Q8_0/m-Q8_0-00001-of-00002.gguf", "Q8_0/m-Q8_0-00002-of-00002.gguf"};
  CHECK(test::names_of(locate()) == parts);

  server.take_requests();
  CHECK(test::names_of(locate()) == parts);
  CHECK(test::content_of(*locate(hub::Network::none).weights) == "5");
  CHECK(server.take_requests().empty());
}
