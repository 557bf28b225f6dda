#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wisdom/hub/locate.hpp"

namespace wisdom::hub {

/// Why a file must be there, which decides the advice when it isn't.
enum class Need {
  config,
  weights,
  graph,
  listed,  ///< Another file names it.
};

/// A place that holds a model's files: a folder, the cache, or the hub.
class Source {
 public:
  virtual ~Source() = default;

  /// `name` is relative and stays inside the folder.
  [[nodiscard]] virtual std::optional<File> find(const std::string& name) = 0;
  /// For a file that few models have. The hub is asked about it once for each commit, even under `--revalidate`.
  [[nodiscard]] virtual std::optional<File> find_rare(const std::string& name) { return find(name); }

  /// The names of its GGUF files, which follow no rule.
  [[nodiscard]] virtual Names gguf_files() = 0;

  /// What to throw when `find` gave none of these alternatives.
  [[nodiscard]] virtual Error lacking(const Names& names, Need need) const = 0;
  /// Asked for last, since the hub tells the commit only with a file.
  [[nodiscard]] virtual fs::path folder() const = 0;
};

/// Finds the files of these parts. `weights_name` takes the place of the usual names of weights.
[[nodiscard]] Located collect(Source& source, const Parts& parts, const std::optional<std::string>& weights_name = {});

/// "a", "a or b", "a, b or c"
[[nodiscard]] std::string either(const Names& names);

/// The first few, and a count of the others.
[[nodiscard]] Names some(Names names);

/// Whether this is one of the files that hold a tokenizer's vocabulary.
[[nodiscard]] bool is_vocabulary(const fs::path& name);

}  // namespace wisdom::hub
