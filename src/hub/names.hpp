#pragma once

#include <cstddef>
#include <string_view>

namespace wisdom::hub {

inline constexpr std::size_t kSha1Digits = 40;
inline constexpr std::size_t kSha256Digits = 64;

/// `name` or `namespace/name`, by the hub's rules.
[[nodiscard]] bool is_repo_id(std::string_view text);

[[nodiscard]] bool is_commit(std::string_view text);

/// A SHA-256, or the SHA-1 of a git blob.
[[nodiscard]] bool is_etag(std::string_view text);

}  // namespace wisdom::hub
