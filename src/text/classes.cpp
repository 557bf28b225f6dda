#include "classes.hpp"

#include <algorithm>

#include "class_parts.hpp"
#include "pipeline.hpp"
#include "refusals.hpp"
#include "token_list.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::text {
namespace {

// transformers writes 1e30 for "no limit", and other tools the largest integer that they have.
constexpr double kNoRealLength = 1e9;

Truncation read_truncation(const Section& config, const Section& declared) {
  Truncation truncation;
  if (const auto length = config[config.has("model_max_length") ? "model_max_length" : "max_len"]) {
    const auto value = length.number();
    if (value >= 1 && value < kNoRealLength) truncation.max_length = static_cast<std::size_t>(value);
  }
  // Of the stored truncation, transformers keeps the side alone.
  if (const auto side = config["truncation_side"] ? config["truncation_side"] : declared["truncation"]["direction"]) {
    const auto name = side.text();
    if (name == "left" || name == "Left") {
      truncation.side = Side::left;
    } else if (name != "right" && name != "Right") {
      throw side.damaged("is neither left nor right");
    }
  }
  return truncation;
}

/// transformers passes segments on only to a model whose inputs it lists with `token_type_ids`.
bool gives_segments(const Section& config, bool by_default) {
  if (!config["model_input_names"]) return by_default;
  return std::ranges::any_of(config["model_input_names"].items(),
                             [](const Section& name) { return name.text() == "token_type_ids"; });
}

/// The steps that all classes share. Between `build` and `finish`, a class sets its frame.
class Builder {
 public:
  Builder(TokenSources sources, TokenizerFile file)
      : config_(sources.config), file_(std::move(file)), list_(with_stored(std::move(sources), file_.declared)) {}

  [[nodiscard]] const Section& declared() const { return file_.declared; }
  [[nodiscard]] bool has(const std::string& role) const { return !list_.role(role).value_or("").empty(); }

  [[nodiscard]] std::string token(const std::string& role) const {
    if (has(role)) return *list_.role(role);
    throw damaged(config_.file().parent_path(),
                  fmt::format("{} is set to nothing, but this tokenizer needs one", role));
  }

  /// From a class's own parts, in the form of `tokenizer.json`.
  void build_own(Json parts) {
    const auto& source = file_.tables.vocabulary.source();
    if (const auto wanted = parts["model"]["type"].get<std::string>(); wanted != file_.model) {
      throw unsupported(source,
                        fmt::format("a {} model under a tokenizer class that is made for {}", file_.model, wanted));
    }
    build(Section(std::move(parts), source));
  }

  void build(const Section& parts) {
    parts_ = make_parts(parts, file_.model, std::move(file_.tables));
    added_ = list_.numbered(*parts_.model);
  }

  [[nodiscard]] std::int32_t id(const std::string& role) const {
    return std::ranges::find(added_, token(role), &AddedToken::content)->id;
  }

  void set_frame(Frame frame) { parts_.frame = std::move(frame); }

  [[nodiscard]] std::unique_ptr<Tokenizer> finish(bool segments_by_default = false) {
    if (!gives_segments(config_, segments_by_default)) {
      for (auto& slot : parts_.frame.pair) slot.segment = 0;
    }
    // transformers ignores the option for BPE, whose spaces are real ones.
    if (config_["clean_up_tokenization_spaces"].flag_or(false) && file_.model != "BPE") {
      parts_.decoder = [decode = parts_.decoder](Tokens tokens) { return clean_up_spaces(decode(tokens)); };
    }
    const auto find = [this](const std::string& role) { return has(role) ? std::optional(id(role)) : std::nullopt; };
    auto unknown = parts_.model->unknown();
    // GPT-2 can spell anything, and gives the role to its end token only to fill it.
    if (!unknown && find("unk_token") != find("eos_token")) unknown = find("unk_token");
    const SpecialIds special{unknown, find("pad_token"), find("cls_token"), find("sep_token"), find("mask_token")};
    return make_pipeline(std::move(parts_), added_, special, read_truncation(config_, file_.declared));
  }

 private:
  static TokenSources with_stored(TokenSources sources, const Section& declared) {
    sources.stored = declared["added_tokens"];
    if (const auto padding = declared["padding"]["pad_token"]) {
      sources.fallback_roles.try_emplace("pad_token", padding.text());
    }
    return sources;
  }

  Section config_;
  TokenizerFile file_;
  TokenList list_;
  Parts parts_;
  std::vector<AddedToken> added_;
};

Roles roberta_roles(const std::string& unknown) {
  return {{"bos_token", "<s>"}, {"eos_token", "</s>"},  {"unk_token", unknown},  {"sep_token", "</s>"},
          {"cls_token", "<s>"}, {"pad_token", "<pad>"}, {"mask_token", "<mask>"}};
}

bool declares_byte_level(const Section& declared) {
  const auto within = [&](std::string_view part, std::string_view key) {
    return std::ranges::any_of(steps_of(declared[part], key),
                               [](const Section& step) { return step["type"].text() == "ByteLevel"; });
  };
  return within("pre_tokenizer", "pretokenizers") || within("post_processor", "processors") ||
         within("decoder", "decoders");
}

/// `add_bos_token` and `add_eos_token` count only where there is no `tokenizer.json`.
Frame frame_of_files(const Section& config, const Builder& builder) {
  if (builder.declared()) return make_frame(builder.declared());
  Frame frame{{{kFirstText}}, {}};
  if (config["add_bos_token"].flag_or(false) && builder.has("bos_token")) {
    frame.single.insert(frame.single.begin(), {builder.id("bos_token")});
  }
  if (config["add_eos_token"].flag_or(false) && builder.has("eos_token")) {
    frame.single.push_back({builder.id("eos_token")});
  }
  frame.pair = frame.single;
  for (const auto& slot : frame.single) frame.pair.push_back({slot.id == kFirstText ? kSecondText : slot.id, 1});
  return frame;
}

}  // namespace

std::unique_ptr<Tokenizer> make_bert_tokenizer(const Section& config, TokenizerFile file) {
  if (!config["do_basic_tokenize"].flag_or(true)) throw unsupported(config.file(), "turning do_basic_tokenize off");
  const Roles roles{{"unk_token", "[UNK]"},
                    {"sep_token", "[SEP]"},
                    {"pad_token", "[PAD]"},
                    {"cls_token", "[CLS]"},
                    {"mask_token", "[MASK]"}};
  Builder builder({.config = config, .fallback_roles = roles}, std::move(file));
  builder.build_own(bert_parts(config, builder.token("unk_token")));
  builder.set_frame(bert_frame(builder.id("cls_token"), builder.id("sep_token")));
  const bool distilled = config["tokenizer_class"] && config["tokenizer_class"].text().starts_with("DistilBert");
  return builder.finish(!distilled);
}

std::unique_ptr<Tokenizer> make_mpnet_tokenizer(const Section& config, TokenizerFile file) {
  Builder builder({.config = config, .fallback_roles = roberta_roles("[UNK]"), .mask_strips_left = true},
                  std::move(file));
  builder.build_own(bert_parts(config, builder.token("unk_token")));
  builder.set_frame(roberta_frame(builder.id("cls_token"), builder.id("sep_token")));
  return builder.finish();
}

std::unique_ptr<Tokenizer> make_roberta_tokenizer(const Section& config, TokenizerFile file) {
  Builder builder({.config = config, .fallback_roles = roberta_roles("<unk>")}, std::move(file));
  builder.build_own(byte_level_parts(config));
  builder.set_frame(roberta_frame(builder.id("cls_token"), builder.id("sep_token")));
  return builder.finish();
}

std::unique_ptr<Tokenizer> make_gpt2_tokenizer(const Section& config, TokenizerFile file) {
  const std::string end = "<|endoftext|>";
  Builder builder({.config = config, .fallback_roles = {{"bos_token", end}, {"eos_token", end}, {"unk_token", end}}},
                  std::move(file));
  builder.build_own(byte_level_parts(config));
  builder.set_frame(frame_of_files(config, builder));
  return builder.finish();
}

std::unique_ptr<Tokenizer> make_llama_tokenizer(const Section& config, TokenizerFile file) {
  if (!file.declared) throw unsupported(config.file(), "a LlamaTokenizer without tokenizer.json");
  // Some byte-level tokenizers carry this class's name, and transformers sees through it.
  if (declares_byte_level(file.declared)) return make_declared_tokenizer(config, std::move(file));
  const Roles roles{{"bos_token", "<s>"}, {"eos_token", "</s>"}, {"unk_token", "<unk>"}};
  Builder builder({.config = config, .fallback_roles = roles}, std::move(file));
  builder.build_own(llama_parts(config));
  builder.set_frame(make_frame(builder.declared()));
  return builder.finish();
}

std::unique_ptr<Tokenizer> make_qwen2_tokenizer(const Section& config, TokenizerFile file) {
  const std::string end = "<|endoftext|>";
  const Roles roles{{"eos_token", end}, {"unk_token", end}, {"pad_token", end}};
  Builder builder({.config = config, .fallback_roles = roles, .resets_special_flags = true}, std::move(file));
  builder.build_own(qwen2_parts(config));
  builder.set_frame(frame_of_files(config, builder));
  return builder.finish();
}

std::unique_ptr<Tokenizer> make_xlm_roberta_tokenizer(const Section& config, TokenizerFile file) {
  Builder builder({.config = config, .fallback_roles = roberta_roles("<unk>")}, std::move(file));
  builder.build_own(xlm_roberta_parts(config, builder.declared()));
  builder.set_frame(roberta_frame(builder.id("bos_token"), builder.id("eos_token")));
  return builder.finish();
}

std::unique_ptr<Tokenizer> make_declared_tokenizer(const Section& config, TokenizerFile file) {
  if (!file.declared) throw damaged(config.file(), "its tokenizer class needs tokenizer.json, which is missing");
  // Only here does the Rust library read the file. For the other classes Python does, and exactly.
  for (auto& score : file.tables.scores) score = as_rust_parses(score);
  Builder builder({.config = config, .keep_stored = true}, std::move(file));
  builder.build(builder.declared());
  return builder.finish();
}

}  // namespace wisdom::text
