#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "section.hpp"
#include "vocabulary.hpp"
#include "wisdom/text/tokenizer.hpp"

// The four parts that `tokenizer.json` declares. A new kind is a function here and a line in a table of parts.cpp.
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

/// What the post-processor puts around one text.
struct Frame {
  Ids before, after;
};

struct Parts {
  Normalizer normalizer;
  PreTokenizer pre_tokenizer;
  std::unique_ptr<Model> model;
  Frame frame;
};

/// `declared` is laid out as `tokenizer.json` is.
[[nodiscard]] Parts make_parts(const Section& declared, Vocabulary vocabulary);

/// Throws `Fault::unsupported` if a declared part is of a kind that we lack.
void check_kinds(const Section& declared);

[[nodiscard]] Normalizer make_bert_normalizer(const Section& declared);
[[nodiscard]] PreTokenizer make_bert_pre_tokenizer(const Section& declared);
[[nodiscard]] std::unique_ptr<Model> make_wordpiece(const Section& declared, Vocabulary vocabulary);
[[nodiscard]] Frame make_bert_frame(const Section& declared);
[[nodiscard]] Frame make_template_frame(const Section& declared);

}  // namespace wisdom::text
