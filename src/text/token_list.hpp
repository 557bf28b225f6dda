#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "added_tokens.hpp"
#include "parts.hpp"
#include "section.hpp"

namespace wisdom::text {

/// Roles and their tokens: "mask_token" to "[MASK]".
using Roles = std::map<std::string, std::string>;

struct TokenSources {
  Section config;                     ///< `tokenizer_config.json`. The two older files are looked for beside it.
  Section stored;                     ///< `added_tokens` of `tokenizer.json`.
  bool keep_stored = false;           ///< Whether those count even if the config lists added tokens itself.
  Roles fallback_roles;               ///< For roles that no file mentions.
  bool mask_strips_left = false;      ///< Where the mask token is given as a bare string.
  bool resets_special_flags = false;  ///< Tokens with a role, and the extra ones, lose the flags that the files give.
};

/// The special and added tokens of up to four files, merged as transformers does it.
class TokenList {
 public:
  explicit TokenList(const TokenSources& sources);

  [[nodiscard]] std::optional<std::string> role(const std::string& name) const;

  /// A token gets the vocabulary's id, else the next new one: the ids in the files only set the order.
  [[nodiscard]] std::vector<AddedToken> numbered(const Model& model) const;

 private:
  struct Listed {
    AddedToken token;
    std::optional<bool> normalized;  // By default, all but special tokens are.
    bool special = false;
    bool bare = true;               // A string, and so without flags.
    bool object_in_config = false;  // transformers fails to recognise such a token in added_tokens.json.
  };

  static Listed parse(const Section& value, bool special);
  static Listed plain(const std::string& content, bool special);
  void read_roles(const Section& file, bool special);
  void read_extras(const Section& list, bool special);
  std::map<std::int32_t, Listed> read_older_files(const TokenSources& sources);

  bool resets_special_flags_;
  std::vector<Listed> added_;
  std::map<std::string, std::optional<Listed>> roles_;  // Null in a file takes a role's fallback away.
  std::optional<std::vector<Listed>> extras_;
};

}  // namespace wisdom::text
