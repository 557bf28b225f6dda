#include <algorithm>

#include "fields.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/record/json.hpp"

namespace wisdom::record {

static void capacity_fields(Is<Objective> auto& objective, const auto& io) {
  io.required("percentile", objective.percentile);
  io.required("limit_ns", objective.limit);
}

static void capacity_fields(Is<Call> auto& call, const auto& io) {
  io.required("worker", call.worker);
  io.required("requests", call.requests);
  io.required("planned_ns", call.planned);
  io.required("sent_ns", call.sent);
  io.optional("answered_ns", call.answered);
  io.optional("model_ns", call.model);
}

static void capacity_fields(Is<Trial> auto& trial, const auto& io) {
  io.required("rate", trial.rate);
  io.required("due_ns", trial.due);
  io.required("calls", trial.calls);
  io.optional("cut_short", trial.cut_short);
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
  require(call.answered.has_value() == call.model.has_value(), "a call has only one of answered_ns and model_ns");
  require(call.planned <= call.sent && (!call.answered || call.sent < call.answered),
          "a call's times are out of order");
}

/// What every reader of a split may rely on.
void check_whole(const Capacity& capacity) {
  require(capacity.objective.percentile > 0 && capacity.objective.percentile < 100, "there is no such percentile");
  require(!capacity.replicas.empty(), "it has no replicas");
  for (const auto* calls : {&capacity.alone, &capacity.saturated}) {
    for (const auto& call : *calls) {
      check_call(call, capacity);
      require(call.answered.has_value(), "a call outside the trials has no answer");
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
