#include <algorithm>

#include "parts.hpp"
#include "refusals.hpp"
#include "unicode.hpp"

// SentencePiece's way with spaces, as Hugging Face has it: they become a visible mark that starts a word.
namespace wisdom::text {
namespace {

std::string read_mark(const Section& declared) { return one_character(declared["replacement"]); }

std::string read_scheme(const Section& declared) {
  if (!declared["add_prefix_space"].flag_or(true)) return "never";
  const auto named = declared["prepend_scheme"];
  auto scheme = named ? named.text() : "always";
  if (scheme != "always" && scheme != "first" && scheme != "never")
    throw named.damaged("is not always, first or never");
  return scheme;
}

}  // namespace

std::string one_character(const Section& value) {
  auto text = value.text();
  if (std::size_t at = 0; text.empty() || next_character(text, at) != text) throw value.damaged("is not one character");
  return text;
}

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
  return [mark = read_mark(declared), prepend = read_scheme(declared) == "always",
          split = declared["split"].flag_or(true)](std::string_view text, const WordSink& sink) {
    auto marked = replace_all(text, " ", mark);
    if (prepend && !marked.starts_with(mark)) marked.insert(0, mark);
    for (std::string_view rest = marked; !rest.empty();) {
      const auto word = split ? rest.substr(0, rest.find(mark, 1)) : rest;
      sink(word);
      rest.remove_prefix(word.size());
    }
  };
}

PreTokenizer make_opening_pre_tokenizer(const Section& declared, const PreTokenizer& usual) {
  const auto steps = steps_of(declared["pre_tokenizer"], "pretokenizers");
  const auto found = std::ranges::find_if(
      steps, [](const Section& step) { return step["type"].text() == "Metaspace" && read_scheme(step) == "first"; });
  if (found == steps.end()) return {};
  // The Rust library asks where a word stood before any other step, which we don't keep.
  if (found != steps.begin() || !steps_of(declared["normalizer"], "normalizers").empty()) {
    throw unsupported(declared.file(), R"(a Metaspace with the prepend_scheme "first" after another step)");
  }
  return [mark = read_mark(*found), usual](std::string_view text, const WordSink& sink) {
    usual(std::string(text.starts_with(' ') || text.starts_with(mark) ? "" : mark).append(text), sink);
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
