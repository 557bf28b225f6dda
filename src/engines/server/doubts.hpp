#pragma once

#include "prompts.hpp"
#include "reading.hpp"

namespace wisdom::server {

/// Holds a reply against what was asked for, and adds each note or warning once.
void note_doubts(const Reading& reading, const protocol::Input& asked, const Api& api, const Prompts& prompts,
                 const Settings& settings, protocol::ModelInfo& info);

/// Likewise, of the tokens that the server's cache served.
void note_cache_hits(const Reading& reading, const protocol::Input& asked, protocol::ModelInfo& info);

}  // namespace wisdom::server
