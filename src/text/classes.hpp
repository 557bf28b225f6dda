#pragma once

#include <memory>

#include "section.hpp"
#include "tokenizer_json.hpp"
#include "wisdom/text/tokenizer.hpp"

// The classes of transformers, which differ in how much of the files they obey. `config` is tokenizer_config.json.
namespace wisdom::text {

/// `BertTokenizer`: the vocabulary comes from the file, and every other part from the config and its defaults.
[[nodiscard]] std::unique_ptr<Tokenizer> make_bert_tokenizer(const Section& config, TokenizerFile file);

/// `TokenizersBackend`: the parts are those that `tokenizer.json` declares.
[[nodiscard]] std::unique_ptr<Tokenizer> make_declared_tokenizer(const Section& config, TokenizerFile file);

}  // namespace wisdom::text
