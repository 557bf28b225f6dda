#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "section.hpp"
#include "vocabulary.hpp"
#include "wisdom/text/tokenizer.hpp"

// The five parts that `tokenizer.json` declares. A new kind is a function here and a line in a table of parts.cpp.
namespace wisdom::text {

using Normalizer = std::function<std::string(std::string_view text)>;

using WordSink = std::function<void(std::string_view word)>;
using PreTokenizer = std::function<void(std::string_view text, const WordSink& sink)>;

class Model {
 public:
  virtual ~Model() = default;

  virtual void append_pieces(std::string_view word, Ids& ids) const = 0;
  [[nodiscard]] virtual const Vocabulary& vocabulary() const = 0;
  [[nodiscard]] virtual std::optional<std::int32_t> unknown() const = 0;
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

struct Parts {
  Normalizer normalizer;
  PreTokenizer pre_tokenizer;
  std::unique_ptr<Model> model;
  Frame frame;
  Decoder decoder;
};

/// `declared` is laid out as `tokenizer.json` is.
[[nodiscard]] Parts make_parts(const Section& declared, Vocabulary vocabulary);

/// Throws `Fault::unsupported` if a declared part is of a kind that we lack. A decoder throws when it is called.
void check_kinds(const Section& declared);

[[nodiscard]] Normalizer make_bert_normalizer(const Section& declared);
[[nodiscard]] PreTokenizer make_bert_pre_tokenizer(const Section& declared);
[[nodiscard]] std::unique_ptr<Model> make_wordpiece(const Section& declared, Vocabulary vocabulary);
[[nodiscard]] Frame make_bert_frame(const Section& declared);
[[nodiscard]] Frame make_roberta_frame(const Section& declared);
[[nodiscard]] Frame make_template_frame(const Section& declared);
[[nodiscard]] Decoder make_wordpiece_decoder(const Section& declared);
[[nodiscard]] Decoder make_byte_level_decoder(const Section& declared);

[[nodiscard]] Frame plain_frame();
[[nodiscard]] Frame bert_frame(std::int32_t start, std::int32_t separator);
[[nodiscard]] Frame roberta_frame(std::int32_t start, std::int32_t separator);
/// Throws `Fault::unsupported` unless an `Encoding` can describe it.
void check_pair_layout(const Layout& pair, const fs::path& file);

/// Takes away the spaces before punctuation and English contractions.
[[nodiscard]] std::string clean_up_spaces(std::string text);

}  // namespace wisdom::text
