#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wisdom/core/json_fwd.hpp"
#include "wisdom/core/units.hpp"

/// What the front end and our worker for servers tell each other, beyond the open protocol.
namespace wisdom::protocol {

/// In the hello of a worker that is only a server's client.
inline constexpr std::string_view kClientCapability = "client";
inline constexpr const char* kApiKeyVariable = "WISDOM_BENCH_API_KEY";

/// How a server's prompt cache is kept out of the figures: it is told to, each prompt has another start, or it isn't.
inline constexpr std::string_view kCacheOff = "off", kCacheEvaded = "evaded", kCacheOn = "on";

/// The command, the environment and the address may hold `settings::kPort`.
struct ServerPlan {
  std::vector<std::string> command;  ///< Empty for a server that is running.
  std::map<std::string, std::string> environment;
  std::string url;
  std::string api;
  std::optional<std::string> body;          ///< JSON, from `--body`.
  std::optional<std::string> certificates;  ///< The file of those that HTTPS trusts.
};

/// What a server's answer to one request showed. Each is absent where it doesn't tell.
struct Reply {
  std::optional<Duration> first_token;  ///< From when the request was sent.
  std::optional<Duration> later_token, longest_gap;
  std::optional<Duration> overhead;  ///< The whole time, less what the server says that its model took.
  std::optional<int> tokens;         ///< That it generated, by its own count.
};

/// One of many requests in flight. Times count from the start of them all.
struct Outcome {
  Duration planned{}, sent{};
  std::optional<Duration> answered;
  std::optional<Reply> reply;        ///< With an answer.
  std::optional<std::string> error;  ///< Without one.
};

void to_json(Json& json, const ServerPlan& plan);
void from_json(const Json& json, ServerPlan& plan);
void to_json(Json& json, const Reply& reply);
void from_json(const Json& json, Reply& reply);
void to_json(Json& json, const Outcome& outcome);
void from_json(const Json& json, Outcome& outcome);

}  // namespace wisdom::protocol
