#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace wisdom::record {

/// Adds to what `without_credentials` hides. Call it before any thread starts.
void hide_credentials(const std::vector<std::string>& secrets);

/// With those secrets, and whatever looks like a hub token, replaced.
[[nodiscard]] std::string without_credentials(std::string text);

/// Cuts the start off a longer log, between words, since the rest of a token could not be recognised.
void keep_end(std::string& log, std::size_t bytes);

}  // namespace wisdom::record
