#include "wisdom/record/json.hpp"

#include <algorithm>

#include "fields.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/settings/options.hpp"

template <>
struct nlohmann::adl_serializer<wisdom::protocol::StageTimes> {
  static void to_json(json& value, const wisdom::protocol::StageTimes& stages) {
    value = json::object();
    for (const auto& [stage, time] : stages) value[name_of(stage)] = time;
  }
  static void from_json(const json& value, wisdom::protocol::StageTimes& stages) {
    for (const auto& [name, time] : value.items()) time.get_to(stages[wisdom::protocol::stage_named(name)]);
  }
};

namespace wisdom::record {

static void to_json(Json& json, Status status) { json = name_of(status); }

static std::ptrdiff_t place_among(std::span<const std::string_view> names, const Json& json, std::string_view noun) {
  const auto found = std::ranges::find(names, json.get<std::string>());
  if (found == names.end()) throw std::invalid_argument(fmt::format("there is no {} {:.40}", noun, dump_json(json)));
  return found - names.begin();
}

static void from_json(const Json& json, Status& status) {
  status = static_cast<Status>(place_among(kStatusNames, json, "status"));
}

static void to_json(Json& json, Fate fate) { json = name_of(fate); }

static void from_json(const Json& json, Fate& fate) { fate = static_cast<Fate>(place_among(kFateNames, json, "fate")); }

static void fields(Is<Failure> auto& failure, const auto& io) {
  io.required("stage", failure.stage);
  io.required("message", failure.message);
  io.optional("log", failure.log);
  io.optional("signal", failure.signal);
  io.optional("exit_code", failure.exit_code);
  io.optional("stages_ns", failure.stages);
}

static void fields(Is<Machine> auto& machine, const auto& io) {
  io.optional("host", machine.host);
  io.optional("system", machine.system);
  io.required("cpu", machine.cpu);
  io.required("cpus", machine.cpus);
  io.required("cores", machine.cores);
  io.optional("memory_bytes", machine.memory_bytes);
}

static void fields(Is<ModelFile> auto& file, const auto& io) {
  io.required("name", file.name);
  io.required("role", file.role);
  io.required("bytes", file.bytes);
  io.required("identity", file.identity);
}

static void fields(Is<Model> auto& model, const auto& io) {
  io.optional("generated", model.generated);
  io.optional("commit", model.commit);
  io.optional("files", model.files);
  io.optional("reading", model.reading);
  io.inlined(model.info);
}

static void fields(Is<Module> auto& module, const auto& io) {
  io.required("name", module.name);
  io.required("path", module.path);
  io.required("digest", module.digest);
}

static void fields(Is<Imported> auto& imported, const auto& io) {
  io.optional("packages", imported.packages);
  io.optional("modules", imported.modules);
}

static void fields(Is<Candidates> auto& candidates, const auto& io) {
  io.required("count", candidates.count);
  io.required("digest", candidates.digest);
  io.optional("generated", candidates.generated);
}

static void fields(Is<Process> auto& process, const auto& io) {
  io.required("stages_ns", process.stages);
  io.optional("peak_rss_bytes", process.peak_rss_bytes);
  io.optional("peak_device_bytes", process.peak_device_bytes);
  io.optional("steps_ns", process.steps);
  io.optional("unstaged_ns", process.unstaged);
  io.optional("resident_share", process.resident_share);
  io.optional("library_resident_share", process.library_share);
  io.optional("probe_ns", process.probe);
  io.optional("elapsed_ns", process.elapsed);
  io.optional("cpu_time_ns", process.cpu_time);
  io.optional("descendants_bytes", process.descendants_bytes);
  io.optional("gained_bytes", process.gained_bytes);
  io.optional("yardstick_ns", process.yardstick);
}

static void fields(Is<Sentence> auto& sentence, const auto& io) {
  io.required("text", sentence.text);
  io.optional("pair", sentence.pair);
  io.optional("digest", sentence.digest);
  io.required("samples_ns", sentence.samples);
  io.optional("parts_ns", sentence.parts);
  io.optional("generation_ns", sentence.generation);
  io.optional("first_calls_ns", sentence.first_calls);
  io.optional("reference", sentence.reference);
  io.inlined(sentence.answer);
}

static void fields(Is<Pairing> auto& pairing, const auto& io) {
  io.required("id", pairing.id);
  io.required("side", pairing.side);
  io.optional("vs", pairing.vs);
  io.required("looks", pairing.looks);
  io.optional("thresholds", pairing.thresholds);
  io.optional("min_agreement", pairing.min_agreement);
  io.optional("by_call", pairing.by_call);
}

static void fields(Is<Attempt> auto& attempt, const auto& io) {
  io.required("status", attempt.status);
  io.required("failure", attempt.failure);
  io.optional("started", attempt.started);
  io.optional("elapsed_ns", attempt.elapsed);
}

static void fields(Is<Source> auto& source, const auto& io) {
  io.required("settings", source.settings);
  io.required("directory", source.directory);
  io.required("fingerprint", source.fingerprint);
}

static void fields(Is<SelfTime> auto& entry, const auto& io) {
  io.required("name", entry.name);
  io.required("ns", entry.time);
  io.optional("count", entry.count);
}

static void fields(Is<Phase> auto& phase, const auto& io) {
  io.required("ns", phase.time);
  io.optional("usage", phase.usage);
  io.optional("activities", phase.activities);
  io.optional("packages", phase.packages);
  io.optional("functions", phase.functions);
}

static void fields(Is<Inference> auto& inference, const auto& io) {
  fields(inference.phase, io);
  io.required("calls", inference.calls);
  io.optional("unprofiled_ns", inference.unprofiled);
  io.optional("layers", inference.layers);
  io.optional("operators", inference.operators);
}

static void fields(Is<Profile> auto& profile, const auto& io) {
  io.optional("failure", profile.failure);
  io.optional("stages", profile.stages);
  io.optional("inference", profile.inference);
  io.optional("notes", profile.notes);
  io.optional("trace_file", profile.trace_file);
}

static void fields(Is<Case> auto& result, const auto& io) {
  io.required("id", result.id);
  io.optional("labels", result.labels);
  io.optional("expect_failure", result.expect_failure);
  io.required("status", result.status);
  io.optional("failure", result.failure);
  io.required("settings", result.settings);
  io.optional("started", result.started);
  io.optional("elapsed_ns", result.elapsed);
  io.optional("machine", result.machine);
  io.optional("engine", result.engine);
  io.optional("imported", result.imported);
  io.optional("environment", result.environment);
  io.optional("model", result.model);
  io.optional("candidates", result.candidates);
  io.optional("medium", result.medium);
  io.optional("body_digest", result.body_digest);
  io.optional("prompt_seed", result.prompt_seed);
  io.optional("other_cores", result.other_cores);
  io.optional("yardstick_version", result.yardstick_version);
  io.optional("pairing", result.pairing);
  io.optional("paired_run", result.paired_run);
  io.optional("source", result.source);
  io.optional("attempts", result.attempts);
  io.optional("first_finding", result.first_finding);
  io.optional("log_file", result.log_file);
  io.optional("profile", result.profile);
  io.optional("more_profiles", result.more_profiles);
  io.required("processes", result.processes);
  io.required("sentences", result.sentences);
  io.optional("scores", result.scores);
  io.optional("signatures", result.signatures);
  io.optional("warnings", result.warnings);
}

static void fields(Is<Shard> auto& shard, const auto& io) {
  io.required("indices", shard.indices);
  io.required("count", shard.count);
  io.required("suite", shard.suite);
}

static void fields(Is<Contender> auto& contender, const auto& io) {
  io.required("name", contender.name);
  io.required("fate", contender.fate);
  io.optional("reason", contender.reason);
  io.optional("agreement", contender.agreement);
  io.optional("disk_bytes", contender.disk_bytes);
}

static void fields(Is<Gain> auto& gain, const auto& io) {
  io.required("figure", gain.figure);
  io.required("before", gain.before);
  io.required("after", gain.after);
  io.required("speedup", gain.speedup);
  io.required("low", gain.low);
  io.required("high", gain.high);
}

static void fields(Is<Tuning> auto& tuning, const auto& io) {
  io.required("goal", tuning.goal);
  io.required("min_agreement", tuning.min_agreement);
  io.optional("measure", tuning.measure);
  io.required("inputs", tuning.inputs);
  io.required("ranking", tuning.ranking);
  io.optional("gains", tuning.gains);
  io.optional("pairs", tuning.pairs);
  io.optional("read_rate", tuning.read_rate);
  io.optional("interrupted", tuning.interrupted);
  io.optional("to_deploy", tuning.to_deploy);
  io.optional("check", tuning.check);
  io.optional("notes", tuning.notes);
}

static void fields(Is<Origin> auto& origin, const auto& io) {
  io.optional("version", origin.version);
  io.optional("started", origin.started);
  io.optional("command", origin.command);
  io.optional("commit", origin.commit);
  io.optional("shard", origin.shard);
  io.optional("warnings", origin.warnings);
  io.optional("tuning", origin.tuning);
}

template <class T>
concept HasFields = requires(T& value, const Reader& reader) { fields(value, reader); };

template <HasFields T>
static void to_json(Json& json, const T& value) {
  fields(value, Writer{json = Json::object()});
}

template <HasFields T>
static void from_json(const Json& json, T& value) {
  fields(value, Reader{json});
}

/// What every reader of a case may rely on.
static void check_whole(const Case& result) {
  const auto require = [](bool holds, const char* fault) {
    if (!holds) throw std::invalid_argument(fault);
  };
  const bool ok = result.status == Status::ok;
  require(has_subject(result.settings), "settings: no model is named");
  require(result.settings.batch > 0 && result.settings.batch <= settings::option_named("batch").most,
          "settings: batch is out of range");
  require(result.settings.threads.value_or(1) > 0, "settings: threads is not above zero");
  require(!result.machine || (result.machine->cpus >= 0 && result.machine->cores >= 0),
          "machine: cpus or cores is below zero");
  require(!result.pairing || result.pairing->looks > 0, "pairing: looks is not above zero");
  require(!result.source || result.source->settings.text.starts_with('{'), "source: settings is no object");
  require(ok != result.failure.has_value(), "status and failure contradict each other");
  require(!ok || (!result.processes.empty() && !result.sentences.empty()), "it is ok, yet nothing was measured");
  const auto has_calls = [](const Profile& profile) {
    return !profile.inference || (profile.inference->calls > 0 && profile.inference->phase.time > Duration());
  };
  require((!result.profile || has_calls(*result.profile)) && std::ranges::all_of(result.more_profiles, has_calls),
          "profile: its inference has no call");
  for (const auto& sentence : result.sentences) {
    require(sentence.samples.size() == result.processes.size(), "samples_ns doesn't hold one array per process");
    for (const auto& samples : sentence.samples) {
      require(!ok || !samples.empty(), "it is ok, yet a process has no samples");
      require(std::ranges::count(samples, Duration::zero()) == 0, "samples_ns holds a time of 0");
    }
    require(std::ranges::count(sentence.first_calls, Duration::zero()) == 0, "first_calls_ns holds a time of 0");
    for (const auto& [name, times] : sentence.generation)
      require(std::ranges::count(times, Duration::zero()) == 0, "generation_ns holds a time of 0");
  }
}

void to_json(Json& json, const Case& result) { fields(result, Writer{json = Json::object()}); }

void from_json(const Json& json, Case& result) {
  fields(result, Reader{json});
  check_whole(result);
  // Version 0.1.0 left a command's secrets in its id, which must still match today's.
  if (result.settings.worker) result.id = without_secrets_in_command(result.id);
}

void from_json(const Json& json, Imported& imported) { fields(imported, Reader{json}); }

void to_json(Json& json, const Origin& origin) { fields(origin, Writer{json = Json::object()}); }

void from_json(const Json& json, Origin& origin) { fields(origin, Reader{json}); }

}  // namespace wisdom::record
