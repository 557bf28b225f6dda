#include "auto_backend.hpp"

#include <fmt/format.h>

#include "wisdom/protocol/backend.hpp"
#include "wisdom/runner/worker_command.hpp"

namespace wisdom::runner {
namespace {

BackendChoice python_because(std::string_view cause) {
  return {"transformers",
          fmt::format("--backend auto chose transformers, since the native engine refused: {}.", cause)};
}

}  // namespace

BackendChoice choose_backend(protocol::Settings settings, const inputs::Workload& workload, const Observer& observer) {
  if (const auto flag = protocol::flag_for_python(settings); !flag.empty()) {
    return python_because(fmt::format("it has no --{}", flag));
  }
  settings.backend = "libtorch";
  const auto paths = fetch(settings, observer.download).paths;
  if (paths.data_folder)
    return {"libtorch", "--backend auto chose the native engine, which alone reads fairseq's files."};
  observer.activity("asking the native engine");
  try {
    Session session(worker_command(settings), {.timeout = settings.timeout});
    session.greet();
    session.load({settings, paths, workload.candidates});
    session.quit();
  } catch (const WorkerLost& lost) {
    if (lost.status == record::Status::timeout) throw;
    // Any other failure is the model's, and the case reports it; transformers might make up what is missing.
    if (lost.status == record::Status::unsupported && !paths.graph_format) return python_because(cause_of(lost.what()));
  }
  return {"libtorch", "--backend auto chose the native engine."};
}

}  // namespace wisdom::runner
