#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "wisdom/core/files.hpp"

namespace wisdom::text {

/// A regular expression written for Oniguruma, which the Rust library uses, and run by PCRE2. Copies share the code.
class Pattern {
 public:
  /// Throws `Fault::unsupported` for syntax that the two might read differently. `file` is for messages.
  Pattern(std::string_view source, const fs::path& file);

  /// Calls `found` with each match in UTF-8 text, from left to right. None is empty. Throws `Fault::unsupported` where
  /// PCRE2 gives up.
  void for_each_match(std::string_view text, const std::function<void(std::string_view match)>& found) const;

 private:
  struct Compiled;

  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace wisdom::text
