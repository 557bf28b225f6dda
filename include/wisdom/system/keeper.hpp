#pragma once

#include <cstdint>

/// Between `Subprocess` and the program wisdom-keeper, which starts its arguments as a child and outlives all that this
/// starts. The kernel hands it each orphan among them, so none escapes by detaching.
namespace wisdom::system::keeper {

/// A socket to us. When our end closes, as it does if we are killed, the keeper kills them all and exits.
inline constexpr int kControl = 4;

/// The first thing that it sends. The second is the child's status as an `int`, once the child has ended.
struct Started {
  std::int64_t monotonic_ns = 0;  ///< Just before the child began, so that the keeper is no part of its startup.
  int pid = 0;
  int error = 0;  ///< An `errno`, if it could not begin.
};

}  // namespace wisdom::system::keeper
