#include "auto_backend.hpp"

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/backends/worker_command.hpp"

namespace wisdom::runner {
namespace {

BackendChoice python_because(std::string_view cause) {
  const auto name = backends::fallback().name;
  return {name, fmt::format("--backend auto chose {}, since the native engine refused: {}.", name, cause)};
}

}  // namespace

BackendChoice choose_backend(Settings settings, const inputs::Workload& workload, const Observer& observer) {
  for (const auto& option : settings::options()) {
    if (option.has(settings::Trait::python_only) && is_set(settings, option))
      return python_because(fmt::format("it has no --{}", option.name));
  }
  const auto native = backends::native().name;
  settings.backend = native;
  const auto paths = backends::fetch(settings, observer.download).paths;
  if (paths.data_folder) return {native, "--backend auto chose the native engine, which alone reads fairseq's files."};
  observer.activity("asking the native engine");
  try {
    Session session(backends::worker_command(settings), {.timeout = settings.timeout});
    session.greet();
    session.load({settings, paths, workload.candidates});
    session.quit();
  } catch (const WorkerLost& lost) {
    if (lost.status == record::Status::timeout) throw;
    // Any other failure is the model's, and the case reports it; transformers might make up what is missing.
    if (lost.status == record::Status::unsupported && !paths.graph_format) return python_because(cause_of(lost.what()));
  }
  return {native, "--backend auto chose the native engine."};
}

}  // namespace wisdom::runner
