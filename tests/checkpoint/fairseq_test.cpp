#include "wisdom/checkpoint/fairseq.hpp"

#include <catch2/generators/catch_generators.hpp>

#include "fixture.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::checkpoint {
namespace {

using namespace std::string_literals;

std::string text(std::string_view word) { return "U" + std::string(1, static_cast<char>(word.size())).append(word); }

/// Of a legacy `torch.save` file whose object is {"cfg": {"model": …}}. The memo's first entry is `cfg`.
Json settings_with(const std::string& model) {
  const Scratch folder;
  const auto preamble = "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.\x80\x02M\xe9\x03.\x80\x02}."s;
  const auto saved = "\x80\x02}" + text("cfg") + "}q\x00"s + text("model") + model + "ss.";
  return read_fairseq_settings(folder.write("model.pt", preamble + saved));
}

TEST_CASE("a fairseq checkpoint's settings are flat, whatever their layout", "[checkpoint]") {
  const auto* name = GENERATE("old-names.pt", "omegaconf-nested.pt", "dict-nested.pt");
  const auto settings = read_fairseq_settings(fs::path("tests/fixtures/fairseq") / name);
  CHECK(settings.at("arch") == "transformer");
  CHECK(settings.at("task") == "translation");
  CHECK(settings.at("source_lang") == "pl");
  CHECK(settings.at("encoder_ffn_embed_dim") == 20);
  CHECK(settings.at("decoder_input_dim") == 12);
  CHECK(settings.at("quant_noise_pq") == 0);
}

TEST_CASE("nested settings win over flat ones beside them", "[checkpoint]") {
  const auto model = "}" + text("encoder") + "}" + text("layers") + "K\x02ss" + text("encoder_layers") + "K\x06s";
  CHECK(settings_with(model) == Json{{"encoder_layers", 2}});
}

TEST_CASE("a setting whose name isn't UTF-8 is left out", "[checkpoint]") {
  CHECK(settings_with("}" + text("a\xff") + "K\x01s" + text("layers") + "K\x02s") == Json{{"layers", 2}});
}

TEST_CASE("settings that hold or name themselves are read in bounded time", "[checkpoint]") {
  CHECK(settings_with("}" + text("encoder") + "h\x00s"s) == Json{{"encoder_model", "<object>"}});
  const auto endless = "}" + text("layers") + text("${model.layers}") + "s";
  CHECK_THAT(test::error_of(Fault::model_files, [&] { (void)settings_with(endless); }),
             ContainsSubstring("refer to each other"));
}

}  // namespace
}  // namespace wisdom::checkpoint
