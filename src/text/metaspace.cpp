#include <algorithm>

#include "parts.hpp"
#include "refusals.hpp"
#include "unicode.hpp"

// SentencePiece's way with spaces, as Hugging Face has it: they become a visible mark that starts a word.
namespace wisdom::text {
namespace {

std::string read_mark(const Section& declared) {
  auto mark = declared["replacement"].text();
  if (std::size_t at = 0; mark.empty() || next_character(mark, at) != mark) {
    throw declared["replacement"].damaged("is not one character");
  }
  return mark;
}

std::string read_scheme(const Section& declared) {
  if (!declared["add_prefix_space"].flag_or(true)) return "never";
  const auto named = declared["prepend_scheme"];
  auto scheme = named ? named.text() : "always";
  if (scheme != "always" && scheme != "first" && scheme != "never")
    throw named.damaged("is not always, first or never");
  return scheme;
}

}  // namespace

PreTokenizer make_whitespace_split(const Section& /*declared*/) {
  return [](std::string_view text, const WordSink& sink) {
    for (auto start = skip_spaces(text, 0); start < text.size();) {
      auto end = start;
      for (auto at = end; at < text.size() && !is_space(next(text, at));) end = at;
      sink(text.substr(start, end - start));
      start = skip_spaces(text, end);
    }
  };
}

PreTokenizer make_metaspace(const Section& declared) {
  const auto scheme = read_scheme(declared);
  // It depends on where a word stood before it was normalised, which we don't keep.
  if (scheme == "first") throw unsupported(declared.file(), R"(a Metaspace with the prepend_scheme "first")");
  return [mark = read_mark(declared), prepend = scheme == "always", split = declared["split"].flag_or(true)](
             std::string_view text, const WordSink& sink) {
    auto marked = replace_all(text, " ", mark);
    if (prepend && !marked.starts_with(mark)) marked.insert(0, mark);
    for (std::string_view rest = marked; !rest.empty();) {
      const auto word = split ? rest.substr(0, rest.find(mark, 1)) : rest;
      sink(word);
      rest.remove_prefix(word.size());
    }
  };
}

Decoder make_metaspace_decoder(const Section& declared) {
  return [mark = read_mark(declared), prepended = read_scheme(declared) != "never"](Tokens tokens) {
    std::string text;
    for (const auto& token : tokens) text += replace_all(token, mark, prepended && &token == tokens.data() ? "" : " ");
    return text;
  };
}

}  // namespace wisdom::text
