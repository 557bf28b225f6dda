#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <curl/curl.h>

#include "endpoint.hpp"
#include "reply.hpp"
#include "wisdom/core/units.hpp"

namespace wisdom::hub {

/// Takes the body of a 200 or a 206. Either function may throw.
struct Receiver {
  std::function<void(const Reply&)> begin;
  std::function<void(std::string_view)> append;
};

struct Call {
  std::string url;
  Duration connect_timeout{};
  Duration silence_timeout{};          ///< The longest wait for the answer, or for more of it.
  const Receiver* receiver = nullptr;  ///< With one the call is a GET, without one a HEAD.
  std::uint64_t first_byte = 0;
  Clock::time_point deadline = Clock::time_point::max();
  std::function<void()> stalled;  ///< Called once, if nothing comes for a while.
};

/// Connections that are reused for as long as this lives.
class Http {
 public:
  Http();

  /// One request: redirects are not followed. Credentials go only where the endpoint allows. Throws `Interrupted`.
  [[nodiscard]] Reply send(const Call& call, const Endpoint& endpoint);

 private:
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> pool_;
};

}  // namespace wisdom::hub
