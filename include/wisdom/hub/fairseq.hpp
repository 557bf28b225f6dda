#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wisdom/hub/locate.hpp"

namespace wisdom::hub {

/// What the user said of a fairseq model. Each field is the flag of that name.
struct FairseqRequest {
  std::string model;
  std::optional<std::string> data, source_lang, target_lang, bpe_codes, sentencepiece_model, nonbreaking_prefixes;
};

/// Absolute paths.
struct FairseqFiles {
  fs::path checkpoint;
  fs::path data;  ///< Holds the dictionaries.
  std::optional<fs::path> bpe_codes, sentencepiece_model, nonbreaking_prefixes;
  /// All of the above. Unless both languages are given, every dictionary, since the checkpoint chooses among them.
  std::vector<File> files;
};

/// Whether the model is a local `.pt` file, or a folder of those without a config.json, with dictionaries beside it.
/// With `asked_for`, as by one of fairseq's flags, any file will do and the dictionaries may be elsewhere.
[[nodiscard]] bool is_fairseq(const std::string& model, bool asked_for);

/// Throws `Fault::input` for a flag's file that isn't there and for a choice that only a flag can make, and
/// `Fault::model_files` for dictionaries that aren't there.
[[nodiscard]] FairseqFiles locate_fairseq(const FairseqRequest& request);

}  // namespace wisdom::hub
