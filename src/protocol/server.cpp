#include "wisdom/protocol/server.hpp"

#include "wisdom/core/integer_json.hpp"

namespace wisdom::protocol {
namespace {

void each_part_of_plan(auto& plan, const auto& visit) {
  visit("command", plan.command);
  visit("environment", plan.environment);
  visit("url", plan.url);
  visit("api", plan.api);
  visit("body", plan.body);
  visit("certificates", plan.certificates);
}

void each_part_of_reply(auto& reply, const auto& visit) {
  visit("first_token_ns", reply.first_token);
  visit("later_token_ns", reply.later_token);
  visit("longest_gap_ns", reply.longest_gap);
  visit("overhead_ns", reply.overhead);
  visit("tokens", reply.tokens);
}

void each_part_of_outcome(auto& outcome, const auto& visit) {
  visit("planned_ns", outcome.planned);
  visit("sent_ns", outcome.sent);
  visit("answered_ns", outcome.answered);
  visit("reply", outcome.reply);
  visit("error", outcome.error);
}

auto writer_of(Json& json) {
  json = Json::object();
  return [&json](std::string_view key, const auto& value) { put_if_present(json, key, value); };
}

auto reader_of(const Json& json) {
  return [&json](std::string_view key, auto& value) { get_checked(json, key, value); };
}

}  // namespace

void to_json(Json& json, const ServerPlan& plan) { each_part_of_plan(plan, writer_of(json)); }
void from_json(const Json& json, ServerPlan& plan) { each_part_of_plan(plan, reader_of(json)); }
void to_json(Json& json, const Reply& reply) { each_part_of_reply(reply, writer_of(json)); }
void from_json(const Json& json, Reply& reply) { each_part_of_reply(reply, reader_of(json)); }
void to_json(Json& json, const Outcome& outcome) { each_part_of_outcome(outcome, writer_of(json)); }
void from_json(const Json& json, Outcome& outcome) { each_part_of_outcome(outcome, reader_of(json)); }

}  // namespace wisdom::protocol
