#include "tokenizer_json.hpp"

#include <simdjson.h>

#include "refusals.hpp"
#include "wisdom/core/json.hpp"

// simdjson reads the file, since nlohmann's tree of a vocabulary takes ten times as long to build.
namespace wisdom::text {
namespace {

namespace dom = simdjson::dom;

Json small_part(dom::element value, const fs::path& file) {
  return parse_json(simdjson::minify(value), file.string(), Fault::model_files);
}

Vocabulary read_vocabulary(dom::object tokens, const fs::path& file) {
  Vocabulary vocabulary(file, tokens.size());
  for (const auto [token, value] : tokens) {
    std::uint64_t id = 0;
    if (value.get(id) != simdjson::SUCCESS || id >= kMaxTokens) {
      throw damaged(file, fmt::format(R"(token "{:.80}" has the id {:.40}, but ids are whole numbers from 0 to {})",
                                      token, simdjson::minify(value), kMaxTokens - 1));
    }
    vocabulary.add(token, static_cast<std::int32_t>(id));
  }
  return vocabulary;
}

}  // namespace

TokenizerFile read_tokenizer_json(const fs::path& file) {
  const auto content = read_vocabulary_file(file);
  dom::parser parser;
  dom::element root;
  auto error = parser.allocate(content.size(), kMaxJsonDepth);
  if (error == simdjson::SUCCESS) error = parser.parse(content).get(root);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error != simdjson::SUCCESS) {
    // The slower parser can say where the fault is.
    std::ignore = parse_json(content, file.string(), Fault::model_files);
    throw damaged(file, simdjson::error_message(error));
  }

  dom::object parts;
  dom::object model;
  if (root.get(parts) != simdjson::SUCCESS || parts["model"].get(model) != simdjson::SUCCESS) {
    throw damaged(file, "it has no \"model\" object");
  }
  Json declared;
  for (const auto [key, value] : parts) {
    if (key != "model") declared[key] = small_part(value, file);
  }
  dom::object tokens;
  const bool has_tokens = model["vocab"].get(tokens) == simdjson::SUCCESS;
  for (const auto [key, value] : model) {
    if (key != "vocab" || !has_tokens) declared["model"][key] = small_part(value, file);
  }
  return {{std::move(declared), file}, has_tokens ? read_vocabulary(tokens, file) : Vocabulary(file, 0)};
}

}  // namespace wisdom::text
