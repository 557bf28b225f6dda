#include "endpoint.hpp"

#include <catch2/catch_test_macros.hpp>

TEST_CASE("a mirror's token may follow a redirect to the hub itself, and nowhere else", "[hub]") {
  const wisdom::hub::Endpoint mirror{.origin = "https://mirror.example", .token = "t"};
  for (const char* url : {"https://mirror.example/a", "https://huggingface.co/a", "https://huggingface.co:443/a"})
    CHECK(mirror.may_see_token(url));
  for (const char* url :
       {"http://huggingface.co/a", "https://huggingface.co.example/a", "https://huggingface.co@cdn.example/a"})
    CHECK_FALSE(mirror.may_see_token(url));
  CHECK_FALSE(mirror.serves("https://huggingface.co/a"));
}
