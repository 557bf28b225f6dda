#include <catch2/catch_test_macros.hpp>

#include "fuzz/harness.hpp"
#include "support/scratch.hpp"

namespace wisdom::fuzz {
namespace {

/// Both ends must occur, or the mutations try little.
void check_mutations(const Harness& harness, std::size_t count) {
  const test::Scratch folder;
  const auto seeds = harness.seeds();
  std::size_t accepted = 0;
  for (unsigned number = 0; number < count; ++number) {
    std::mt19937 random(number);
    auto input = seeds[number % seeds.size()];
    const auto mutate = &harness == &kPickle || random() % 3 == 0 ? mutate_bytes : mutate_json;
    for (auto changes = 1 + random() % 2; changes > 0; --changes) mutate(input, random);
    INFO("mutation " << number);
    REQUIRE_NOTHROW(accepted += accepts(harness, input, folder.path()) ? 1 : 0);
  }
  CHECK(accepted > count / 20);
  CHECK(accepted < count - count / 20);
}

}  // namespace

TEST_CASE("the fuzzers start from inputs that are read", "[properties]") {
  const test::Scratch folder;
  // The pickle's seeds include files that must be refused.
  for (const auto* harness : {&kSafetensors, &kTokenizer, &kRecord, &kProtocol}) {
    for (const auto& seed : harness->seeds()) {
      INFO(seed.substr(0, 400));
      CHECK_NOTHROW(harness->use(seed, folder.path()));
    }
  }
}

TEST_CASE("a mutated torch checkpoint is refused, or its tensors lie inside it", "[properties]") {
  check_mutations(kPickle, 600);
}

TEST_CASE("a mutated safetensors file is refused, or its tensors lie inside it", "[properties]") {
  check_mutations(kSafetensors, 600);
}

TEST_CASE("a mutated tokenizer is refused, or gives known ids and UTF-8", "[properties]") {
  check_mutations(kTokenizer, 300);
}

TEST_CASE("a mutated record is refused, or can be summarised and written again", "[properties]") {
  check_mutations(kRecord, 400);
}

TEST_CASE("a mutated message is refused, or can be sent on", "[properties]") { check_mutations(kProtocol, 1500); }

}  // namespace wisdom::fuzz
