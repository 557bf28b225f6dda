#include <variant>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/record/capacity.hpp"
#include "wisdom/record/file.hpp"

namespace wisdom::fuzz {
namespace {

// The seeds are short, so that a run tries many inputs; together they have every key.
constexpr std::string_view kMeasured = R"("id":"a","status":"ok","settings":{"model":"m","threads":2,"batch":1},
"machine":{"host":"h","system":"s","cpu":"c","cpus":2,"cores":2,"memory_bytes":8000},"other_cores":0.1)";

constexpr std::string_view kProcess = R"({"stages_ns":{"startup":9,"config":5,"first_inference":7},"peak_rss_bytes":9,
"peak_device_bytes":4,"steps_ns":{"prepare":{"a":1}},"unstaged_ns":1,"resident_share":1,"probe_ns":5,"elapsed_ns":90})";

constexpr std::string_view kOneSample =
    R"("processes":[{"stages_ns":{}}],"sentences":[{"text":"a","samples_ns":[[9]]}])";

constexpr std::string_view kGenerated = R"("processes":[{"stages_ns":{"prepare":3}}],"scores":{"bleu":31.5,"top_1":1},
"signatures":{"bleu":"s"},"sentences":[{"text":"왜","pair":"b","reference":"r","samples_ns":[[40,50]],
"parts_ns":{"forward":[30]},"generation_ns":{"first_token":[5],"later_token":[2]},"token_ids":[1,2],"cut_tokens":1,
"text_tokens":2,"unknown_tokens":2,"output_tokens":3,"reference_rank":1,"note":"n","output":{"text":"t","labels":["l"],
"scores":[0.5],"token_labels":["a","b"],"token_scores":[1,0],"vector":"AACAPwAAIMA="}}])";

constexpr std::string_view kDescribed = R"("labels":{"k":"v"},"started":"s","elapsed_ns":9,"log_file":"f",
"engine":{"name":"e","versions":{"a":"1"}},"candidates":{"count":2,"digest":"d","generated":1},"warnings":["w"],
"model":{"task":"t","parameters":9,"warm_up_passes":2,"files":[{"name":"n","role":"weights","bytes":9,"identity":"i"}]},
"pairing":{"id":"p","side":"a","vs":["threads"],"looks":1},"source":{"settings":{},"directory":"d","fingerprint":"f"},
"profile":{"stages":{"config":{"ns":5,"usage":{"cpu_ns":4},"functions":[{"name":"f","ns":3}]}},
"inference":{"ns":9,"calls":2,"unprofiled_ns":8,"operators":[{"name":"o","ns":4,"count":2}]}})";

constexpr std::string_view kFailed = R"({"format":1,"origin":{"version":"1","command":["run"],"shard":{"indices":[1],
"count":2,"suite":"s"}},"cases":[{"id":"a","status":"crashed","settings":{"worker":"w","timeout":9,"text":["t"]},
"failure":{"stage":"config","message":"m","signal":"SIGSEGV","exit_code":1,"stages_ns":{"startup":2}},"processes":[],
"sentences":[],"attempts":[{"status":"timeout","failure":{"stage":"startup","message":"m"}}]}]})";

std::string repeated(std::string_view item, std::size_t count) {
  return fmt::format("[{}]", fmt::join(std::vector(count, item), ","));
}

std::string capacity_seed() {
  constexpr std::string_view kCall =
      R"({"worker":0,"requests":40,"planned_ns":5,"sent_ns":6,"answered_ns":900,"model_ns":700})";
  return fmt::format(R"({{"format":1,"kind":"capacity","cases":[{{{0},{1},"capacity":{{"max_wait_ns":0,"seed":1,
"objective":{{"percentile":50,"limit_ns":1000}},"replicas":{2},"alone":{3},"saturated":[{4}],
"trials":[{{"rate":10,"due_ns":{5},"calls":[{4}]}},{{"rate":1e9,"due_ns":[1],"calls":[],"cut_short":false}}]}}}}]}})",
                     kMeasured, kOneSample, repeated(R"({"ready_ns":5,"pss_bytes":9,"private_bytes":4})", 2),
                     repeated(kCall, 6), kCall, repeated("3", 40));
}

std::vector<std::string> record_seeds() {
  const auto run = [](std::string_view keys) {
    return fmt::format(R"({{"format":1,"cases":[{{{},{}}}]}})", kMeasured, keys);
  };
  return {run(kGenerated), run(fmt::format("{},{}", kOneSample, kDescribed)),
          run(fmt::format(R"("processes":{},"sentences":[{{"text":"a","samples_ns":{}}}])", repeated(kProcess, 10),
                          repeated("[7,8,9,9]", 10))),
          std::string(kFailed), capacity_seed()};
}

/// Writing a case summarises it.
std::string rewritten(std::string_view text, const fs::path& folder) {
  std::string written;
  std::visit([&](const auto& run) { metrics::stream_run(run, [&](std::string_view piece) { written += piece; }); },
             record::read_either(put_file(folder / record::kFileName, text)));
  return written;
}

void use_record(std::string_view input, const fs::path& folder) {
  const auto written = rewritten(input, folder);
  try {
    require(rewritten(written, folder) == written, "a record reads back as it was written");
  } catch (const Error& error) {
    require(false, error.what());
  }
}

}  // namespace

const Harness kRecord{record_seeds, use_record};

}  // namespace wisdom::fuzz
