#include "as_asked.hpp"

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/hub/messages.hpp"
#include "wisdom/system/machine.hpp"

namespace wisdom::runner {
namespace {

/// A graph has a precision of its own, and a worker cannot tell a precision that was asked for from the default.
void check_precision(const Settings& settings, const protocol::ModelInfo& info) {
  if (settings.worker || !settings.given.contains("precision") || !info.precision) return;
  if (settings.precision == "stored" || info.precision->starts_with(settings.precision)) return;
  throw Error(Fault::unsupported, fmt::format("cannot compute in {}", settings.precision),
              fmt::format("this model runs in {}", *info.precision), "Leave out --precision, or name another file.");
}

/// Where the default is not what the user's own program would take.
std::vector<std::string> default_thread_notes() {
  std::vector<std::string> notes;
  const int threads = system::this_machine().cores;
  for (const char* name : backends::kThreadVariables) {
    const char* value = std::getenv(name);
    const int own = value != nullptr ? std::atoi(value) : 0;  // NOLINT(bugprone-unchecked-string-to-number-conversion)
    if (own <= 0 || own == threads) continue;
    notes.push_back(fmt::format("{}={} was replaced by the default of --threads, {}. To time yours, add --threads {}.",
                                name, own, threads, own));
  }
  if (const auto physical = system::physical_cores(); notes.empty() && physical > 0 && physical < threads) {
    notes.push_back(
        fmt::format("{} threads ran on {}. By themselves, PyTorch, ONNX Runtime and OpenVINO take one for each: to "
                    "match that, add --threads {}.",
                    threads, counted(static_cast<std::size_t>(physical), "physical core"), physical));
  }
  return notes;
}

}  // namespace

void check_obeyed(const record::Case& result) {
  const auto& info = result.model.info;
  check_precision(result.settings, info);
  if (const auto& list = result.candidates; list && list->generated > 0 && info.candidates != list->count)
    throw Error(Fault::unsupported, "this worker doesn't generate candidates", "Leave out --candidate-count.");
  if (result.settings.chat && info.chat_template != "applied") {
    throw Error(Fault::unsuited, "cannot obey --chat",
                result.settings.worker ? "the worker doesn't say that it applied a chat template"
                                       : "this model has no chat template",
                "Leave out --chat.");
  }
}

void remark_on_defaults(record::Case& result, const Settings& asked, const inputs::Workload& workload) {
  auto& info = result.model.info;
  if (const auto& stored = info.stored_precision;
      stored && stored != "fp32" && info.precision && info.precision != stored) {
    info.notes.push_back(
        fmt::format("The model is stored in {0}, in which transformers 5 would compute, and ran in {1}. "
                    "For {0}, use --precision stored.",
                    *stored, *info.precision));
  }
  if (workload.has_conversations() && info.chat_template != "applied") {
    result.warnings.emplace_back(
        "No chat template was applied, so of each conversation only what the user says first was timed.");
  } else if (info.chat_template == "unused") {
    const bool takes_flag = backends::is_open(asked) || backends::backend_of(asked).can(backends::Capability::chat);
    info.notes.push_back(fmt::format("The model has a chat template, which was not applied. To apply it, add --chat{}.",
                                     takes_flag ? "" : " and leave out --backend"));
  }
  if (!asked.threads && !backends::is_served(asked))
    std::ranges::copy(default_thread_notes(), std::back_inserter(info.notes));
}

void remark_on_server(record::Case& result) {
  auto& info = result.model.info;
  const auto& settings = result.settings;
  if (info.prompt_cache == protocol::kCacheOn) {
    info.notes.emplace_back(
        "The prompt cache is on, so these are the times of prompts that the server has met before.");
  } else if (info.prompt_cache == protocol::kCacheOff) {
    info.notes.push_back(
        fmt::format("The prompt cache is off{}.",
                    result.prompt_seed ? ", and each prompt begins with four words, as the other side's" : ""));
  } else if (info.prompt_cache) {
    info.notes.emplace_back(
        "We cannot turn this server's prompt cache off, so each prompt begins with four other words. What a template "
        "puts before those may be cached.");
  }
  if (is_attached(settings)) {
    info.notes.emplace_back(
        "The server was already running, so there is no load and no memory. The rounds have new connections, but share "
        "one process of it, so intervals leave out what varies from start to start.");
  } else if (!result.failure && !result.processes.back().peak_rss_bytes) {
    result.warnings.emplace_back(
        "The port is held by no process that --serve started, as with a container, so there is no figure for memory or "
        "CPU time, and the server may outlive the case.");
  }
  if (settings.serve && settings.given.contains("threads")) {
    info.notes.emplace_back(
        "--threads set only OMP_NUM_THREADS, MKL_NUM_THREADS and RAYON_NUM_THREADS. A server may need a flag of its "
        "own.");
  }
}

void add_new(std::vector<std::string>& texts, const std::vector<std::string>& more) {
  for (const auto& text : more) {
    if (std::ranges::count(texts, text) == 0) texts.push_back(text);
  }
}

void name_models_in_remarks(record::Case& result) {
  for (auto* remarks : {&result.model.info.notes, &result.model.info.warnings, &result.warnings}) {
    for (auto& remark : *remarks) remark = hub::with_model_names(remark);
  }
}

}  // namespace wisdom::runner
