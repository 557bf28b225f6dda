#include <cstdlib>
#include <new>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "staged_model.hpp"
#include "support/prerequisites.hpp"

namespace {

thread_local std::size_t allocations = 0;

}  // namespace

// Every tensor and view, and every container's memory, comes through here.
void* operator new(std::size_t bytes) {
  ++allocations;
  if (auto* memory = std::malloc(bytes)) return memory;  // NOLINT(cppcoreguidelines-owning-memory)
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  std::free(memory);  // NOLINT(cppcoreguidelines-owning-memory)
}
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

namespace wisdom::libtorch {
namespace {

std::size_t allocations_in_forward(const StagedModel& staged) {
  const auto model = staged.load();
  for (int pass = 0; pass < 3; ++pass) std::ignore = infer(*model, {"the kettle is singing", "tea"});
  const auto before = allocations;
  model->forward();
  return allocations - before;
}

TEST_CASE("with packed weights, a forward pass allocates nothing once it is warm", "[engines]") {
  test::skip_without_avx2();
  StagedModel staged(GENERATE("bert-classifier", "mpnet-mlm", "gpt2", "qwen3", "modernbert-mlm"));
  staged.request.settings.precision = GENERATE("fp32", "int8");
  CHECK(allocations_in_forward(staged) == 0);
  staged.request.settings.precision = "fp32";
  staged.request.settings.optimize = "none";
  CHECK(allocations_in_forward(staged) > 0);
}

}  // namespace
}  // namespace wisdom::libtorch
