#include "wisdom/engines/common/task_choice.hpp"

#include <fmt/format.h>

#include "wisdom/engines/common/sentence_modules.hpp"

namespace wisdom::engines {

std::string choose_task(const protocol::LoadRequest& request, const ConfigFile& config) {
  const auto& settings = request.settings;
  const auto architectures = config.get<std::vector<std::string>>("architectures", {});
  const auto architecture = architectures.empty() ? "" : architectures.front();
  // These have a "classifier" as well, whose weights would fit and mean something else.
  const bool other_classifier =
      architecture.ends_with("ForTokenClassification") || architecture.ends_with("ForMultipleChoice");

  if (settings.task == "text-generation" || settings.task == "translation") {
    throw unsupported(config.path(), fmt::format("{} is not implemented", *settings.task));
  }
  if (settings.candidates) return "reverse-dictionary";
  if (settings.task && !(settings.task == "classification" && other_classifier)) return *settings.task;
  if (!settings.task && declares_embedding(*request.paths.folder)) return "embedding";
  if (architecture.ends_with("ForSequenceClassification")) return "classification";
  if (architecture.ends_with("ForMaskedLM") || architecture.ends_with("ForPreTraining")) return "fill-mask";
  if (architecture.empty() || (architecture.ends_with("Model") && !architecture.ends_with("LMHeadModel"))) {
    return "embedding";
  }
  throw unsupported(config.path(), fmt::format("the head of {} is not implemented; --task embedding would time its "
                                               "encoder alone",
                                               architecture));
}

}  // namespace wisdom::engines
