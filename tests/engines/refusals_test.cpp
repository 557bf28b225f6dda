#include <initializer_list>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "staged_model.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::libtorch {
namespace {

void check_refused(const StagedModel& staged, Fault fault, std::initializer_list<std::string> parts) {
  INFO(*parts.begin());
  const auto message = staged.refusal(fault);
  for (const auto& part : parts) CHECK_THAT(message, Catch::Matchers::ContainsSubstring(part));
}

void check_option_refused(Fault fault, const std::string& key, const Json& value, const std::string& cause) {
  check_refused(StagedModel("bert-mlm").patch("config.json", {{key, value}}), fault, {cause, "config.json"});
}

TEST_CASE("a missing weight is named and never made up", "[engines]") {
  check_refused(StagedModel("bert-mlm").use_weights("missing-weight.safetensors"), Fault::model_files,
                {"encoder.layer.1.output.dense.bias", "missing-weight.safetensors"});
  check_refused(StagedModel("bert-mlm").patch("config.json", {{"num_hidden_layers", 3}}), Fault::model_files,
                {"encoder.layer.2.", "model.safetensors"});
  check_refused(StagedModel("bert-mlm").patch("config.json", {{"tie_word_embeddings", false}}), Fault::model_files,
                {"cls.predictions.decoder.weight"});
}

TEST_CASE("a task whose head the checkpoint lacks is refused", "[engines]") {
  StagedModel language_model("bert-mlm");
  language_model.request.settings.task = "classification";
  check_refused(language_model, Fault::model_files, {"pooler.dense.weight", "--task"});
  check_refused(StagedModel("distilbert-classifier").use_candidates({"tea"}), Fault::unsupported,
                {"zero-shot-classification"});
}

TEST_CASE("a shape that contradicts the config is refused with the key that sets it", "[engines]") {
  for (const std::string key :
       {"vocab_size", "hidden_size", "intermediate_size", "max_position_embeddings", "type_vocab_size"}) {
    check_option_refused(Fault::model_files, key, 200, "sets " + key + " to 200");
  }
  check_refused(StagedModel("bert-classifier").patch("config.json", {{"id2label", {{"3", "milk"}}}}),
                Fault::model_files, {"classifier.weight", "4 labels"});
  check_refused(StagedModel("bert-embedding").patch("2_Dense/config.json", {{"out_features", 7}}), Fault::model_files,
                {"2_Dense/model.safetensors", "sets out_features to 7"});
  check_refused(StagedModel("bert-embedding").patch("1_Pooling/config.json", {{"pooling_mode", {"cls", "max"}}}),
                Fault::model_files, {"32 dimensions", "in_features"});
}

TEST_CASE("a checkpoint with more layers than the config is refused", "[engines]") {
  check_option_refused(Fault::model_files, "num_hidden_layers", 1, "encoder.layer.1.");
}

TEST_CASE("the weights of another family are refused", "[engines]") {
  check_refused(StagedModel("distilbert-mlm").use_weights("bf16.bin"), Fault::unsupported,
                {"would ignore these weights", "bf16.bin"});
}

TEST_CASE("a vocabulary larger than the embedding table is refused", "[engines]") {
  const StagedModel staged("bert-mlm");
  staged.folder.write("vocab.txt", read_file(staged.folder / "vocab.txt", Fault::input) + "extra\n");
  check_refused(staged, Fault::unsupported, {"larger than the embedding table", "vocab.txt", "vocab_size"});
}

TEST_CASE("a cut-off checkpoint and a Git LFS pointer are refused", "[engines]") {
  const StagedModel staged("bert-mlm");
  const auto whole = read_file(staged.folder / "model.safetensors", Fault::input);
  staged.folder.write("model.safetensors", whole.substr(0, whole.size() - 1));
  check_refused(staged, Fault::model_files, {"model.safetensors"});
  staged.folder.write("model.safetensors", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n");
  check_refused(staged, Fault::model_files, {"LFS", "model.safetensors"});
}

TEST_CASE("a config with impossible values is refused", "[engines]") {
  check_option_refused(Fault::model_files, "hidden_size", 0, "hidden_size");
  check_option_refused(Fault::model_files, "num_hidden_layers", "two", "num_hidden_layers");
  check_option_refused(Fault::model_files, "num_attention_heads", 5, "do not divide");
  check_option_refused(Fault::model_files, "layer_norm_eps", "small", "layer_norm_eps");
  check_option_refused(Fault::model_files, "model_type", nullptr, "model_type");
}

TEST_CASE("a config with Python's Infinity in it is not damaged", "[engines]") {
  const StagedModel staged("bert-mlm");
  staged.folder.write("config.json", R"({"limit": [0.0, Infinity], )" +
                                         read_file(staged.folder / "config.json", Fault::input).substr(1));
  CHECK(staged.load()->info().task == "fill-mask");
}

TEST_CASE("an architecture or option that is not implemented is refused by name", "[engines]") {
  check_option_refused(Fault::unsupported, "model_type", "mamba", "mamba");
  check_option_refused(Fault::unsupported, "architectures", {"BertForSomethingNew"}, "BertForSomethingNew");
  check_option_refused(Fault::unsupported, "transformers_weights", "other.safetensors", "transformers_weights");
  check_refused(StagedModel("bert-mlm").patch("config.json", {{"architectures", {"DetrForObjectDetection"}}}),
                Fault::unsuited, {"object detection", "any_pipeline.py"});
  check_option_refused(Fault::unsupported, "architectures", {"BertLMHeadModel"}, "BertLMHeadModel");
  check_option_refused(Fault::unsupported, "hidden_act", "mish", "mish");
  check_option_refused(Fault::unsupported, "position_embedding_type", "relative_key", "relative_key");
  check_option_refused(Fault::unsupported, "is_decoder", true, "is_decoder");
  check_option_refused(Fault::unsupported, "pruned_heads", {{"0", {1}}}, "pruned_heads");
  check_option_refused(Fault::unsupported, "auto_map", {{"AutoModel", "own.Model"}}, "auto_map");
  check_option_refused(Fault::unsupported, "quantization_config", {{"bits", 4}}, "quantization_config");
}

TEST_CASE("GPT-2 refuses the rules of generation that it lacks, and what doesn't fit", "[engines]") {
  for (const std::string key : {"encoder_repetition_penalty", "forced_eos_token_id", "min_length"}) {
    check_refused(StagedModel("gpt2").patch("generation_config.json", {{key, 2}}), Fault::unsupported,
                  {key, "generation_config.json"});
  }
  check_refused(StagedModel("gpt2").patch("config.json", {{"n_layer", 1}}), Fault::model_files, {"h.1."});
  StagedModel staged("gpt2");
  staged.request.settings.max_new_tokens = 72;
  check_refused(staged, Fault::unsupported, {"--max-new-tokens", "n_positions to 72"});
  staged.request.settings.beam = 2;
  check_refused(staged, Fault::unsupported, {"a beam of 2"});
}

TEST_CASE("the rotary families refuse by name each option that they lack", "[engines]") {
  const auto refuses = [](const char* folder, const Json& changes, const std::string& cause) {
    check_refused(StagedModel(folder).patch("config.json", changes), Fault::unsupported, {cause, "config.json"});
  };
  refuses("qwen2", {{"rope_scaling", {{"type", "yarn"}, {"factor", 4}}}}, "yarn");
  refuses("llama", {{"rope_parameters", {{"rope_type", "dynamic"}}}}, "dynamic");
  refuses("llama", {{"rope_parameters", {{"factor", nullptr}}}}, "factor");
  refuses("llama", {{"partial_rotary_factor", 0.5}}, "partial_rotary_factor");
  refuses("llama", {{"architectures", {"LlamaForSequenceClassification"}}}, "LlamaForSequenceClassification");
  refuses("mistral", {{"is_causal", false}}, "is_causal");
  refuses("mistral", {{"layer_types", {"full_attention", "sliding_attention"}}}, "layer_types");
  refuses("qwen3", {{"layer_types", {"full_attention", "chunked_attention"}}}, "chunked_attention");
  refuses("modernbert-mlm", {{"rope_parameters", {{"full_attention", {{"rope_type", "yarn"}}}}}}, "yarn");
  refuses("modernbert-mlm", {{"classifier_pooling", "max"}}, "classifier_pooling");
  check_refused(StagedModel("llama").patch("config.json", {{"num_key_value_heads", 3}}), Fault::model_files,
                {"num_key_value_heads", "do not divide"});
  check_refused(StagedModel("llama").patch("config.json", {{"head_dim", 4}}), Fault::model_files, {"head_dim to 4"});
}

TEST_CASE("a setting that the model's task or path would ignore is refused", "[engines]") {
  const auto refuses = [](const Json& settings, Fault fault, const std::string& cause) {
    StagedModel staged("bert-tagger");
    from_json(settings, staged.request.settings);
    check_refused(staged, fault, {cause});
  };
  refuses({{"beam", 2}}, Fault::unsuited, "--beam means nothing to --task token-classification");
  refuses({{"task", "classification"}}, Fault::unsuited, "BertForTokenClassification");
  refuses({{"precision", "int8"}, {"optimize", "none"}}, Fault::unsupported, "--precision int8");
  CHECK_THROWS_WITH(infer_batch(*StagedModel("bert-mlm").load(), {{.text = "tea", .pair = "rain"}}),
                    Catch::Matchers::ContainsSubstring("takes no pairs"));
}

TEST_CASE("a tokenizer that is not implemented is refused by name", "[engines]") {
  check_refused(StagedModel("bert-mlm").patch("tokenizer_config.json", {{"tokenizer_class", "BertJapaneseTokenizer"}}),
                Fault::unsupported, {"BertJapaneseTokenizer", "tokenizer_config.json"});
}

TEST_CASE("a sentence-transformers module that is not implemented is refused by name", "[engines]") {
  StagedModel staged("bert-embedding");
  auto modules = read_json(staged.folder / "modules.json", Fault::input);
  modules[2]["type"] = "sentence_transformers.models.LSTM";
  check_refused(staged.patch("modules.json", modules), Fault::unsupported, {"LSTM", "modules.json"});
  check_refused(StagedModel("bert-embedding").patch("1_Pooling/config.json", {{"pooling_mode", "median"}}),
                Fault::unsupported, {"median", "1_Pooling"});
}

TEST_CASE("a reverse dictionary with weights that would be ignored is refused by their names", "[engines]") {
  check_refused(StagedModel("bert-mlm").use_weights("variant-beta.ckpt").use_candidates({"tea"}), Fault::unsupported,
                {"wiskeys", "variant-beta.ckpt"});
  check_refused(StagedModel("bert-mlm").use_weights("variant-gamma.ckpt").use_candidates({"tea"}), Fault::unsupported,
                {"pooler.lstm.", "variant-gamma.ckpt"});
}

TEST_CASE("a reverse dictionary needs candidates and its own K", "[engines]") {
  StagedModel staged("bert-mlm");
  check_refused(staged.use_weights("reverse-dictionary.ckpt"), Fault::model_files, {"--candidates"});
  check_refused(staged.use_weights("no-k.bin").use_candidates({"tea"}), Fault::model_files, {"--slots", "no-k.bin"});
  staged.request.settings.slots = 4;
  check_refused(staged.use_weights("reverse-dictionary.ckpt"), Fault::model_files, {"K = 6"});
}

TEST_CASE("candidates that don't fit are refused, never cut", "[engines]") {
  check_refused(StagedModel("bert-mlm").use_weights("reverse-dictionary.ckpt").use_candidates({"tea", "a b c d e f g"}),
                Fault::model_files, {"\"a b c d e f g\" has 7 tokens", "6 slots", "candidates.txt"});
  check_refused(StagedModel("bert-mlm").use_candidates({std::string(29, '.')}), Fault::model_files, {"no room"});
}

}  // namespace
}  // namespace wisdom::libtorch
