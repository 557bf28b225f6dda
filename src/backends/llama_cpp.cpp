#include "llama_cpp.hpp"

#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/backends/server.hpp"
#include "wisdom/backends/worker_command.hpp"
#include "wisdom/system/machine.hpp"

namespace wisdom::backends {
namespace {

using Purpose = graph::GgufFacts::Purpose;

/// llama-server's own bound on an input that it must read at once, as for an embedding.
constexpr int kUsualMicroBatch = 512;

/// Those that its kernels can use, as it and as the kernel names them.
constexpr auto kFeatures = std::to_array<std::pair<std::string_view, const char*>>({{"SSE3", "pni"},
                                                                                    {"SSSE3", "ssse3"},
                                                                                    {"AVX", "avx"},
                                                                                    {"AVX2", "avx2"},
                                                                                    {"F16C", "f16c"},
                                                                                    {"FMA", "fma"},
                                                                                    {"AVX512", "avx512f"},
                                                                                    {"AVX512_VNNI", "avx512_vnni"},
                                                                                    {"AVX512_BF16", "avx512_bf16"},
                                                                                    {"AMX_INT8", "amx_int8"}});

std::string llama_server_of(const Settings& settings) { return settings.llama_server.value_or("llama-server"); }

std::string_view api_for(const Settings& settings, const graph::GgufFacts& facts, bool conversations) {
  if (facts.purpose == Purpose::reranking && settings.task.value_or("classification") == "classification")
    return settings::kRerankApi;
  if (settings.task ? settings.task == "embedding" : facts.purpose == Purpose::embedding)
    return settings::kEmbeddingsApi;
  if (facts.purpose != Purpose::generation || settings.task.value_or("text-generation") != "text-generation") {
    throw Error(Fault::unsuited, fmt::format("llama.cpp cannot use this file for --task {}", *settings.task),
                "Leave out --task.");
  }
  // llama-server would put a template of its own in its place.
  if (settings.chat && !facts.has_chat_template)
    throw Error(Fault::unsuited, "cannot obey --chat", "this model has no chat template", "Leave out --chat.");
  return facts.has_chat_template && (settings.chat || conversations) ? settings::kChatApi : settings::kCompletionsApi;
}

}  // namespace

const graph::GgufFacts& gguf_facts(const fs::path& path) {
  static std::map<std::pair<fs::path, fs::file_time_type>, graph::GgufFacts> known;
  const std::pair key(path, fs::last_write_time(path));
  return known.contains(key) ? known.at(key) : known.emplace(key, graph::read_gguf_facts(path)).first->second;
}

void require_llama_server(const Settings& settings) {
  if (is_installed(llama_server_of(settings))) return;
  throw Error(Fault::unsupported, "cannot run a GGUF file",
              fmt::format("there is no program called {}", llama_server_of(settings)),
              "Get llama.cpp from https://github.com/ggml-org/llama.cpp, or with `conda install -c conda-forge "
              "llama.cpp`. Put its llama-server on PATH, or name it with --llama-server.");
}

protocol::ServerPlan plan_llama_server(const Settings& settings, const fs::path& file, bool conversations) {
  protocol::ServerPlan plan{.api = std::string(api_for(settings, gguf_facts(file), conversations))};
  check_api(settings, plan.api, Fault::unsuited);
  auto& words = plan.command;
  words = {llama_server_of(settings),
           "--model",
           file,
           "--host",
           "127.0.0.1",
           "--port",
           std::string(settings::kPort),
           "--threads",
           std::to_string(settings.threads.value_or(system::this_machine().cores))};
  if (settings.device == "cpu") words.insert(words.end(), {"--device", "none"});
  if (settings.device != "cpu") words.insert(words.end(), {"--gpu-layers", "999"});
  if (!settings::generates(plan.api)) {
    words.emplace_back(plan.api == settings::kRerankApi ? "--reranking" : "--embeddings");
    if (settings.length > kUsualMicroBatch) {
      const auto length = std::to_string(*settings.length);
      words.insert(words.end(), {"--batch-size", length, "--ubatch-size", length});
    }
  }
  // As variables, which an older build ignores where it would refuse a flag. Without the second it still saves each
  // prompt, which takes time and memory.
  if (!settings.prompt_cache) plan.environment = {{"LLAMA_ARG_CACHE_PROMPT", "0"}, {"LLAMA_ARG_CACHE_RAM", "0"}};
  return plan;
}

void describe_gguf(const fs::path& file, protocol::ModelInfo& info) {
  const auto& facts = gguf_facts(file);
  info.architecture = facts.architecture;
  info.precision = facts.quantization;
  info.parameters = facts.parameters;
  if (facts.has_chat_template && info.task == "text-generation" && !info.chat_template) info.chat_template = "unused";
}

void describe_llama_build(std::string_view log, record::Case& result) {
  const auto start = log.find("system_info: n_threads");
  if (start == std::string_view::npos) return;
  const auto line = log.substr(start, log.find('\n', start) - start);
  const auto says = [&](std::string_view text) { return line.find(text) != std::string_view::npos; };
  if (result.settings.device != "cpu" && !says("| CUDA :")) {
    throw Error(Fault::unsupported, "cannot compute on cuda", "this llama-server was built without CUDA",
                "Name another with --llama-server, or leave out --device.");
  }
  const auto offered = system::processor_features();
  std::vector<std::string_view> used, unused;
  for (const auto& [name, flag] : kFeatures) {
    if (says(fmt::format(" {} = 1", name))) {
      used.push_back(name);
    } else if (offered.contains(flag)) {
      unused.push_back(name);
    }
  }
  const auto in_use = used.empty() ? "none" : fmt::format("{}", fmt::join(used, " "));
  result.engine->versions["processor features"] = in_use;
  if (unused.empty() || result.settings.device != "cpu") return;
  result.model.info.warnings.push_back(
      fmt::format("Of this processor's features, this llama-server uses {}, but not {}. A build for this machine {}.",
                  in_use, fmt::join(unused, " "),
                  std::ranges::count(unused, "AVX2") > 0 ? "can be several times as fast" : "may be faster"));
}

}  // namespace wisdom::backends
