#pragma once

#include <memory>

#include "section.hpp"
#include "tokenizer_file.hpp"
#include "wisdom/text/tokenizer.hpp"

// The classes of transformers, which differ in how much of the files they obey. `config` is tokenizer_config.json.
namespace wisdom::text {

// These take the tables from the file, and every other part from the config and their own defaults.
[[nodiscard]] std::unique_ptr<Tokenizer> make_bert_tokenizer(const Section& config, TokenizerFile file);
[[nodiscard]] std::unique_ptr<Tokenizer> make_mpnet_tokenizer(const Section& config, TokenizerFile file);
[[nodiscard]] std::unique_ptr<Tokenizer> make_roberta_tokenizer(const Section& config, TokenizerFile file);
// These three keep the file's post-processor too.
[[nodiscard]] std::unique_ptr<Tokenizer> make_gpt2_tokenizer(const Section& config, TokenizerFile file);
[[nodiscard]] std::unique_ptr<Tokenizer> make_llama_tokenizer(const Section& config, TokenizerFile file);
[[nodiscard]] std::unique_ptr<Tokenizer> make_qwen2_tokenizer(const Section& config, TokenizerFile file);
/// Keeps the file's `Precompiled` too, but no other normaliser.
[[nodiscard]] std::unique_ptr<Tokenizer> make_xlm_roberta_tokenizer(const Section& config, TokenizerFile file);

/// `TokenizersBackend`: the parts are those that `tokenizer.json` declares.
[[nodiscard]] std::unique_ptr<Tokenizer> make_declared_tokenizer(const Section& config, TokenizerFile file);

}  // namespace wisdom::text
