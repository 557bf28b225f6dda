#include <algorithm>

#include "fields.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/record/json.hpp"

namespace wisdom::record {

static void to_json(Json& json, Figure figure) { json = name_of(figure); }

static void from_json(const Json& json, Figure& figure) {
  const auto* found = std::ranges::find(kFigureNames, json.get<std::string>());
  if (found == kFigureNames.end())
    throw std::invalid_argument(fmt::format("there is no figure {:.40}", dump_json(json)));
  figure = static_cast<Figure>(found - kFigureNames.begin());
}

static void capacity_fields(Is<Objective> auto& objective, const auto& io) {
  io.required("percentile", objective.percentile);
  io.required("limit_ns", objective.limit);
  io.optional("figure", objective.figure);
}

static void capacity_fields(Is<Call> auto& call, const auto& io) {
  io.required("worker", call.worker);
  io.required("requests", call.requests);
  io.required("planned_ns", call.planned);
  io.required("sent_ns", call.sent);
  io.optional("answered_ns", call.answered);
  io.optional("model_ns", call.model);
  io.optional("reply", call.reply);
  io.optional("error", call.error);
}

static void capacity_fields(Is<Trial> auto& trial, const auto& io) {
  io.required("rate", trial.rate);
  io.required("due_ns", trial.due);
  io.required("calls", trial.calls);
  io.optional("cut_short", trial.cut_short);
  io.optional("client_share", trial.client_share);
}

static void capacity_fields(Is<Replica> auto& replica, const auto& io) {
  io.optional("ready_ns", replica.ready);
  io.optional("pss_bytes", replica.pss_bytes);
  io.optional("private_bytes", replica.private_bytes);
  io.optional("lost", replica.lost);
}

static void capacity_fields(Is<Capacity> auto& capacity, const auto& io) {
  io.required("objective", capacity.objective);
  io.required("max_wait_ns", capacity.max_wait);
  io.required("seed", capacity.seed);
  io.required("replicas", capacity.replicas);
  io.optional("alone", capacity.alone);
  io.optional("saturated", capacity.saturated);
  io.required("trials", capacity.trials);
  io.optional("more_objectives", capacity.more_objectives);
  io.optional("in_flight", capacity.in_flight);
  io.optional("client_limited", capacity.client_limited);
}

template <class T>
concept CapacityPart = requires(T& value, const Reader& reader) { capacity_fields(value, reader); };

template <CapacityPart T>
static void to_json(Json& json, const T& value) {
  capacity_fields(value, Writer{json = Json::object()});
}

template <CapacityPart T>
static void from_json(const Json& json, T& value) {
  capacity_fields(value, Reader{json});
}

namespace {

void require(bool holds, std::string_view fault) {
  if (!holds) throw std::invalid_argument(fmt::format("capacity: {}", fault));
}

void check_call(const Call& call, const Capacity& capacity) {
  require(call.worker < capacity.replicas.size(), "a call names a worker that isn't among the replicas");
  require(call.requests > 0, "a call has no requests");
  require(call.answered.has_value() == (call.model || call.reply), "a call has only one of answered_ns and model_ns");
  require(!call.answered || !call.error, "a call has both an answer and an error");
  require(call.planned <= call.sent && (!call.answered || call.sent < call.answered),
          "a call's times are out of order");
}

/// What every reader of a split may rely on.
void check_whole(const Capacity& capacity) {
  for (const auto& objective : capacity.objectives())
    require(objective.percentile > 0 && objective.percentile < 100, "there is no such percentile");
  require(!capacity.replicas.empty(), "it has no replicas");
  for (const auto* calls : {&capacity.alone, &capacity.saturated}) {
    for (const auto& call : *calls) {
      check_call(call, capacity);
      require(call.answered || call.error, "a call outside the trials has no answer");
    }
  }
  for (const auto& trial : capacity.trials) {
    require(trial.rate > 1e-12 && trial.rate < 1e12, "a trial's rate is out of range");
    require(std::ranges::is_sorted(trial.due), "due_ns doesn't ascend");
    for (std::size_t taken = 0; const auto& call : trial.calls) {
      check_call(call, capacity);
      require(call.requests <= trial.due.size() - taken, "a trial's calls take more requests than were due");
      taken += call.requests;
      require(trial.due[taken - 1] <= call.sent, "a request was sent before it was due");
    }
  }
}

}  // namespace

void to_json(Json& json, const CapacityCase& capacity_case) {
  json = capacity_case.result;
  json["capacity"] = capacity_case.capacity;
}

void from_json(const Json& json, CapacityCase& capacity_case) {
  json.get_to(capacity_case.result);
  Reader{json}.required("capacity", capacity_case.capacity);
  check_whole(capacity_case.capacity);
}

}  // namespace wisdom::record
