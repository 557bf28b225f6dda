#pragma once

#include "cache.hpp"
#include "client.hpp"

namespace wisdom::hub {

/// Puts a file into its snapshot. Its content is fetched unless the cache has it, or another process is fetching it,
/// and is kept only with the right checksum.
void download(Client& client, const Cache& cache, const RemoteFile& file, const Progress& progress);

}  // namespace wisdom::hub
