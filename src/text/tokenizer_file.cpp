#include "tokenizer_file.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <simdjson.h>

#include "refusals.hpp"
#include "unicode.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"

// simdjson reads the files, since nlohmann's tree of a vocabulary takes ten times as long to build.
namespace wisdom::text {
namespace {

namespace dom = simdjson::dom;
using simdjson::SUCCESS;

dom::element parse(const fs::path& file, dom::document& document) {
  const auto content = read_vocabulary_file(file);
  dom::parser parser;
  dom::element root;
  auto error = parser.allocate(content.size(), kMaxJsonDepth);
  if (error == SUCCESS) error = parser.parse_into_document(document, content).get(root);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error != SUCCESS) {
    // The slower parser can say where the fault is.
    std::ignore = parse_json(content, file.string(), Fault::model_files);
    throw damaged(file, simdjson::error_message(error));
  }
  return root;
}

Json small_part(dom::element value, const fs::path& file) {
  return parse_json(simdjson::minify(value), file.string(), Fault::model_files);
}

Tables read_tokens(dom::object tokens, const fs::path& file) {
  Vocabulary vocabulary(file, tokens.size());
  for (const auto [token, value] : tokens) {
    std::uint64_t id = 0;
    if (value.get(id) != SUCCESS || id >= kMaxTokens) {
      throw damaged(file, fmt::format(R"(token "{:.80}" has the id {:.40}, but ids are whole numbers from 0 to {})",
                                      token, simdjson::minify(value), kMaxTokens - 1));
    }
    vocabulary.add(token, static_cast<std::int32_t>(id));
  }
  return {std::move(vocabulary)};
}

template <class Second>
bool get_pair(dom::element value, std::string_view& first, Second& second) {
  dom::array pair;
  return value.get(pair) == SUCCESS && pair.size() == 2 && pair.at(0).get(first) == SUCCESS &&
         pair.at(1).get(second) == SUCCESS;
}

Tables read_scored_pieces(dom::array rows, const fs::path& file) {
  Tables tables{Vocabulary(file, rows.size())};
  tables.scores.reserve(rows.size());
  for (const auto row : rows) {
    const auto id = static_cast<std::int32_t>(tables.scores.size());
    std::string_view piece;
    if (!get_pair(row, piece, tables.scores.emplace_back())) {
      throw damaged(file, fmt::format("model.vocab.{} is not a piece and its score", id));
    }
    tables.vocabulary.add(piece, id);
  }
  return tables;
}

Tables read_vocabulary(dom::object model, const fs::path& file) {
  if (dom::object tokens; model["vocab"].get(tokens) == SUCCESS) return read_tokens(tokens, file);
  if (dom::array rows; model["vocab"].get(rows) == SUCCESS) return read_scored_pieces(rows, file);
  throw damaged(file, "model.vocab is neither an object nor a list");
}

/// False unless the line is two tokens with a space between, or the heading.
bool add_merge(std::string_view line, Tables& tables) {
  if (line.starts_with("#version")) return true;
  if (std::ranges::count(line, ' ') != 1) return false;
  const auto space = line.find(' ');
  tables.merges.emplace_back(line.substr(0, space), line.substr(space + 1));
  return true;
}

void check_merge_count(std::size_t count, const fs::path& file) {
  if (count > kMaxTokens) throw damaged(file, fmt::format("it has over the limit of {} merges", kMaxTokens));
}

void read_merges(dom::object model, Tables& tables, const fs::path& file) {
  dom::array merges;
  if (model["merges"].get(merges) != SUCCESS) throw damaged(file, "model.merges is not a list");
  check_merge_count(merges.size(), file);
  tables.merges.reserve(merges.size());
  for (const auto merge : merges) {
    std::string_view left;
    std::string_view right;
    if (get_pair(merge, left, right)) {
      tables.merges.emplace_back(left, right);
    } else if (merge.get(left) != SUCCESS || !add_merge(left, tables)) {
      throw damaged(file, fmt::format("model.merges.{} is not two tokens", tables.merges.size()));
    }
  }
}

// Older files leave out the model's type, which then shows in its keys.
std::string type_of_model(const Section& declared, dom::object model) {
  if (declared["type"]) return declared["type"].text();
  if (model["merges"].is_array()) return "BPE";
  if (model["vocab"].is_array()) return "Unigram";
  return declared["max_input_chars_per_word"] ? "WordPiece" : "WordLevel";
}

}  // namespace

TokenizerFile read_tokenizer_json(const fs::path& file) {
  const auto document = std::make_shared<dom::document>();
  dom::object parts;
  dom::object model;
  if (parse(file, *document).get(parts) != SUCCESS || parts["model"].get(model) != SUCCESS) {
    throw damaged(file, "it has no \"model\" object");
  }
  Json small;
  for (const auto [key, value] : parts) {
    if (key != "model") small[key] = small_part(value, file);
  }
  for (const auto [key, value] : model) {
    if (key != "vocab" && key != "merges") small["model"][key] = small_part(value, file);
  }
  const Section declared(std::move(small), file);
  // Kiwi's file has this name but a format of its own.
  if (const auto decoder = declared["decoder"]["type"]; decoder && decoder.text() == "Kiwi") {
    throw unsupported(file, "Kiwi's tokenizer, which needs its morphological analyser,");
  }
  TokenizerFile result{declared, type_of_model(declared["model"], model), read_vocabulary(model, file)};
  if (result.model == "BPE") {
    read_merges(model, result.tables, file);
    result.tables.storage = document;
  }
  return result;
}

TokenizerFile read_vocab_and_merges(const fs::path& vocab_json, const fs::path& merges_txt) {
  dom::document document;
  dom::object tokens;
  if (parse(vocab_json, document).get(tokens) != SUCCESS) throw damaged(vocab_json, "it is not an object");
  auto tables = read_tokens(tokens, vocab_json);

  const auto content = std::make_shared<const std::string>(read_vocabulary_lines(merges_txt));
  tables.storage = content;
  std::size_t number = 1;
  for (std::string_view rest = *content; !rest.empty(); ++number) {
    const auto line = trim_end(take_line(rest));
    if (!line.empty() && !add_merge(line, tables)) {
      throw damaged(merges_txt, fmt::format("line {} is not two tokens with a space between", number));
    }
    check_merge_count(tables.merges.size(), merges_txt);
  }
  return {{}, "BPE", std::move(tables)};
}

double as_rust_parses(double score) {
  // The file's digits are the fewest that identify the number, as these are: "7.4715776443481445e+00".
  std::array<char, 32> text{};
  const auto* const end = std::to_chars(text.begin(), text.end(), std::abs(score), std::chars_format::scientific).ptr;
  const auto* const mark = std::find(text.cbegin(), end, 'e');
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  std::uint64_t digits = 0;
  for (const auto* digit = text.cbegin(); digit != mark; ++digit) {
    if (*digit == '.') continue;
    digits = (digits * 10) + static_cast<std::uint64_t>(*digit - '0');
    if (digit != text.cbegin()) --exponent;
  }
  return exponent >= 0 ? score : std::copysign(static_cast<double>(digits) / std::pow(10.0, -exponent), score);
}

}  // namespace wisdom::text
