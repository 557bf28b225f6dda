#include <cstdlib>

#include <ATen/ops/randn.h>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "generation/decoder.hpp"
#include "staged_model.hpp"
#include "support/prerequisites.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::libtorch {
namespace {

/// Each of `answers` has a prompt's `token_ids`, the `new_ids` that transformers chose, and for each step its `logits`
/// of every `stride`th token. Returns the largest difference, when they are read as one batch.
double worst_logit(Decoder& decoder, const std::vector<Json>& answers) {
  std::vector<engines::TokenizedInput> prompts;
  std::vector<Hypothesis> live;
  for (const auto& answer : answers) {
    live.push_back({.sentence = prompts.size()});
    prompts.push_back({{answer.at("token_ids").get<text::Ids>()}});
  }
  decoder.start(prompts);
  double worst = 0;
  for (std::size_t step = 0; !live.empty(); ++step) {
    const auto logits = decoder.step(live);
    for (const auto* row = logits.const_data_ptr<float>(); auto& hypothesis : live) {
      const auto& answer = answers[hypothesis.sentence];
      const auto stride = answer.at("stride").get<std::size_t>();
      for (std::size_t token = 0; const auto& expected : answer.at("logits").at(step)) {
        const auto difference = std::abs(row[token] - expected.get<double>());
        if (!(difference <= worst)) worst = difference;
        token += stride;
      }
      hypothesis.token = answer.at("new_ids").at(step);
      row += logits.size(1);
    }
    std::erase_if(live, [&](const auto& one) { return answers[one.sentence].at("logits").size() == step + 1; });
  }
  return worst;
}

void check_logits(const fs::path& folder, const std::string& optimize, const Json& expected, double tolerance) {
  const c10::InferenceMode no_gradients;
  Settings settings;
  if (optimize == "none") settings.optimize = optimize;
  const auto family = read_family(ConfigFile(folder / "config.json"));
  auto file = checkpoint::open_checkpoint(folder / "model.safetensors");
  auto names = family->name_weights(file);
  Weights weights(std::move(file), Compute(settings), std::move(names));
  Decoder decoder(*family, weights);
  decoder.prepare(weights);
  weights.prepare();
  const auto answers = expected.get<std::vector<Json>>();
  REQUIRE_FALSE(answers.empty());
  for (const auto& answer : answers) CHECK(worst_logit(decoder, {answer}) < tolerance);
  CHECK(worst_logit(decoder, answers) < tolerance);
}

TEST_CASE("a decoder's logits are those of transformers at each step, alone and in a batch", "[engines]") {
  const std::string optimize = GENERATE("full", "none");
  for (const auto& fixture : read_expected("logits")) {
    INFO(fixture.at("name").get<std::string>() << ", --optimize " << optimize);
    StagedModel staged(fixture.at("folder"));
    const auto patches = fixture.value("patches", Json::object());
    for (const auto& [file, changes] : patches.items()) staged.patch(file, changes);
    check_logits(staged.folder.path(), optimize, fixture.at("answers"), 1e-4);
  }
}

TEST_CASE("attention in one padded call, as on a GPU, is that of a call for each sentence", "[engines]") {
  const c10::InferenceMode no_gradients;
  Settings settings;
  settings.optimize = "none";
  Attention attention(Compute(settings), 4, 6, 2);
  attention.window = GENERATE(Window{}, kCausal, Window{2, 0}, Window{1, 1});
  if (GENERATE(false, true)) attention.distance_bias = at::randn({4, 21});
  const auto shape = GENERATE(0, 1, 2);
  const auto attended = [&, rows = at::randn({12, 48})](bool pads_batch) {
    AttentionMask mask;
    if (shape == 2) {
      mask.add(1, std::vector<std::int64_t>{0, 1, 2, 3, 7, 9});
      mask.add(1, std::vector<std::int64_t>{0, 8, 10});
    } else {
      for (const auto length : shape == 0 ? std::array{4, 4, 4} : std::array{3, 8, 1}) mask.add_sentence(length);
    }
    attention.pads_batch = pads_batch;
    return attention(rows, rows, mask);
  };
  CHECK(attended(true).allclose(attended(false), 0, 1e-5));
}

TEST_CASE("16-bit weights are converted only to compute in another type", "[engines]") {
  const c10::InferenceMode no_gradients;
  const auto [precision, optimize, type] = GENERATE(table<std::string, std::string, at::ScalarType>(
      {{"bf16", "none", at::kBFloat16}, {"fp32", "", at::kBFloat16}, {"fp32", "none", at::kFloat}}));
  Settings settings;
  settings.precision = precision;
  if (optimize.empty()) test::skip_without_avx2();
  if (!optimize.empty()) settings.optimize = optimize;
  Weights weights(checkpoint::open_checkpoint("tests/fixtures/models/qwen3/model.safetensors"), Compute(settings));
  const std::string name = "model.layers.0.mlp.up_proj.weight";
  const auto tensor = weights.take(name, {{22}, {20}});
  weights.prepare();
  CHECK(tensor.scalar_type() == type);
  const bool in_file = tensor.const_data_ptr() == weights.file().tensors.at(name).bytes.data();
  CHECK(in_file == (type == at::kBFloat16));
}

// tests/full/test_models.py writes the file, and runs this by its tag.
TEST_CASE("a real decoder's logits are those of transformers", "[.real]") {
  const char* path = std::getenv("WISDOM_EXPECTED_LOGITS");
  REQUIRE(path != nullptr);
  const auto expected = read_json(path, Fault::input);
  check_logits(expected.at("folder").get<std::string>(), GENERATE("full", "none"), expected.at("answers"),
               expected.at("tolerance"));
}

}  // namespace
}  // namespace wisdom::libtorch
