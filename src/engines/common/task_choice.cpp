#include "wisdom/engines/common/task_choice.hpp"

#include <fmt/format.h>

#include "wisdom/engines/common/sentence_modules.hpp"
#include "wisdom/protocol/backend.hpp"

namespace wisdom::engines {

namespace {

std::string find_task(const protocol::LoadRequest& request, const ConfigFile& config) {
  const auto& settings = request.settings;
  const auto architectures = config.get<std::vector<std::string>>("architectures", {});
  const auto architecture = architectures.empty() ? "" : architectures.front();
  // All three have a "classifier", whose weights would fit the others' task and mean something else.
  auto head = architecture.ends_with("ForSequenceClassification") ? "classification"
              : architecture.ends_with("ForTokenClassification")  ? "token-classification"
              : architecture.ends_with("ForMultipleChoice")       ? "multiple choice"
                                                                  : std::string();
  if (settings.task && settings.task->ends_with("classification") && !head.empty() && settings.task != head) {
    throw unsupported(config.path(), fmt::format("the head of {} is for {}", architecture, head));
  }
  if (settings.candidates) return "reverse-dictionary";
  if (settings.task) return *settings.task;
  if (declares_embedding(*request.paths.folder)) return "embedding";
  if (head.ends_with("classification")) return head;
  if (architecture == "GPT2LMHeadModel") return "text-generation";
  if (architecture.ends_with("ForMaskedLM") || architecture.ends_with("ForPreTraining")) return "fill-mask";
  if (architecture.empty() || (architecture.ends_with("Model") && !architecture.ends_with("LMHeadModel"))) {
    return "embedding";
  }
  throw unsupported(config.path(), fmt::format("the head of {} is not implemented; --task embedding would time its "
                                               "encoder alone",
                                               architecture));
}

}  // namespace

std::string choose_task(const protocol::LoadRequest& request, const ConfigFile& config) {
  auto settings = request.settings;
  settings.task = find_task(request, config);
  protocol::check_task(settings, Fault::unsupported);
  return *settings.task;
}

}  // namespace wisdom::engines
