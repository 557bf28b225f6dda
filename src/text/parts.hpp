#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "section.hpp"
#include "tokenizer_file.hpp"
#include "wisdom/text/tokenizer.hpp"

// The five parts that `tokenizer.json` declares. A new kind is a function here and a line in a table of parts.cpp.
namespace wisdom::text {

using Normalizer = std::function<std::string(std::string_view text)>;

/// Neither a text nor a word is ever empty.
using WordSink = std::function<void(std::string_view word)>;
using PreTokenizer = std::function<void(std::string_view text, const WordSink& sink)>;

class Model {
 public:
  virtual ~Model() = default;

  virtual void append_pieces(std::string_view word, Ids& ids) const = 0;
  [[nodiscard]] virtual const Vocabulary& vocabulary() const = 0;
  [[nodiscard]] virtual std::optional<std::int32_t> unknown() const = 0;
  /// The id of the first added token that the vocabulary lacks.
  [[nodiscard]] virtual std::size_t next_id() const { return vocabulary().count(); }
};

inline constexpr std::int32_t kFirstText = -1;
inline constexpr std::int32_t kSecondText = -2;

/// A special token, or the place of a text.
struct Slot {
  std::int32_t id = 0;
  std::size_t segment = 0;
};
using Layout = std::vector<Slot>;

/// What the post-processor makes of one text, and of two.
struct Frame {
  Layout single, pair;
};

using Tokens = std::span<const std::string>;
using Decoder = std::function<std::string(Tokens tokens)>;
using DecoderStep = std::function<void(std::vector<std::string>& tokens)>;

struct Parts {
  Normalizer normalizer;
  PreTokenizer pre_tokenizer;
  PreTokenizer opening_pre_tokenizer;  ///< Where set, it takes the stretch at the very start of a text instead.
  std::unique_ptr<Model> model;
  Frame frame;
  Decoder decoder;
};

/// `declared` is laid out as `tokenizer.json` is. A decoder that we lack throws only when it is called.
[[nodiscard]] Parts make_parts(const Section& declared, std::string_view model, Tables tables);
[[nodiscard]] Frame make_frame(const Section& declared);

/// Throws `Fault::unsupported` if a declared part is of a kind that we lack.
void check_kinds(const TokenizerFile& file);

/// A part itself, or the parts of a `Sequence`, which lists them under `key`.
[[nodiscard]] std::vector<Section> steps_of(const Section& part, std::string_view key);

[[nodiscard]] Normalizer make_bert_normalizer(const Section& declared);
[[nodiscard]] Normalizer make_lowercase(const Section& declared);
[[nodiscard]] Normalizer make_nfc(const Section& declared);
[[nodiscard]] Normalizer make_prepend(const Section& declared);
[[nodiscard]] Normalizer make_precompiled(const Section& declared);
[[nodiscard]] Normalizer make_replace(const Section& declared);
[[nodiscard]] Normalizer make_strip(const Section& declared);
[[nodiscard]] PreTokenizer make_bert_pre_tokenizer(const Section& declared);
[[nodiscard]] PreTokenizer make_byte_level(const Section& declared);
[[nodiscard]] PreTokenizer make_metaspace(const Section& declared);
[[nodiscard]] PreTokenizer make_digits(const Section& declared);
[[nodiscard]] PreTokenizer make_split(const Section& declared);
[[nodiscard]] PreTokenizer make_whitespace_split(const Section& declared);
[[nodiscard]] std::unique_ptr<Model> make_bpe(const Section& declared, Tables tables);
[[nodiscard]] std::unique_ptr<Model> make_unigram(const Section& declared, Tables tables);
[[nodiscard]] std::unique_ptr<Model> make_wordpiece(const Section& declared, Tables tables);
[[nodiscard]] Frame make_bert_frame(const Section& declared);
[[nodiscard]] Frame make_roberta_frame(const Section& declared);
[[nodiscard]] Frame make_template_frame(const Section& declared);
[[nodiscard]] Decoder make_wordpiece_decoder(const Section& declared);
[[nodiscard]] Decoder make_byte_level_decoder(const Section& declared);
[[nodiscard]] Decoder make_metaspace_decoder(const Section& declared);
[[nodiscard]] DecoderStep make_byte_fallback_step(const Section& declared);
[[nodiscard]] DecoderStep make_fuse_step(const Section& declared);
[[nodiscard]] DecoderStep make_replace_step(const Section& declared);
[[nodiscard]] DecoderStep make_strip_step(const Section& declared);

/// `usual` after the mark that a Metaspace with the prepend_scheme "first" adds. Empty where there is no such step.
[[nodiscard]] PreTokenizer make_opening_pre_tokenizer(const Section& declared, const PreTokenizer& usual);
/// Throws unless the value is a string of one character.
[[nodiscard]] std::string one_character(const Section& value);

[[nodiscard]] Frame plain_frame();
[[nodiscard]] Frame bert_frame(std::int32_t start, std::int32_t separator);
[[nodiscard]] Frame roberta_frame(std::int32_t start, std::int32_t separator);
/// Throws `Fault::unsupported` unless an `Encoding` can describe it.
void check_pair_layout(const Layout& pair, const fs::path& file);

/// Takes away the spaces before punctuation and English contractions.
[[nodiscard]] std::string clean_up_spaces(std::string text);

}  // namespace wisdom::text
