#include "fairseq_files.hpp"

#include <fmt/format.h>

#include "wisdom/backends/backend.hpp"
#include "wisdom/graph/format.hpp"
#include "wisdom/hub/fairseq.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::backends {
namespace {

/// The first of fairseq's own flags that is set, or nothing.
std::string_view fairseq_flag(const Settings& settings) {
  for (const auto& option : settings::options()) {
    if (option.needs == Capability::fairseq && is_set(settings, option)) return option.name;
  }
  return {};
}

void check_suitable(const Settings& settings) {
  const auto* option = first_not_for(settings, settings::Use::fairseq_model);
  if (option != nullptr || settings.task.value_or("translation") != "translation") {
    throw Error(Fault::input,
                fmt::format("--{} means nothing to the fairseq model {}",
                            option == nullptr ? "task " + *settings.task : std::string(option->name), *settings.model),
                "Leave it out.");
  }
  if (const auto backend = backend_of(settings); !backend.can(Capability::fairseq)) {
    throw Error(Fault::unsupported, fmt::format("--backend {} cannot run {}", backend.name, *settings.model),
                "it is a fairseq checkpoint",
                fmt::format("Use --backend {}.", first_that_can(Capability::fairseq).name));
  }
}

}  // namespace

std::optional<Resolved> resolve_fairseq(const Settings& settings) {
  if (!settings.model) return std::nullopt;
  const auto& model = *settings.model;
  const auto flag = fairseq_flag(settings);
  const bool own_code = backend_of(settings).runs_own_code();
  const bool asked_for = own_code ? settings.data.has_value() : !flag.empty();
  if (!hub::is_fairseq(model, asked_for) || !graph::format_of(model).empty() || (!asked_for && settings.base_model)) {
    // A file that isn't there has an error of its own.
    if (std::error_code ignored; flag.empty() || own_code || (model.ends_with(".pt") && !fs::exists(model, ignored))) {
      return std::nullopt;
    }
    throw Error(Fault::input, fmt::format("--{} means nothing to {}", flag, model),
                "that is no fairseq checkpoint on this machine, nor a folder of them", "Leave it out.");
  }
  if (!own_code) check_suitable(settings);

  auto found = hub::locate_fairseq({model, settings.data, settings.source_lang, settings.target_lang,
                                    settings.bpe_codes, settings.sentencepiece_model, settings.nonbreaking_prefixes});
  return Resolved{.paths = {.folder = found.checkpoint.parent_path(),
                            .weights = found.checkpoint,
                            .data_folder = found.data,
                            .bpe_codes = found.bpe_codes,
                            .sentencepiece_model = found.sentencepiece_model,
                            .nonbreaking_prefixes = found.nonbreaking_prefixes},
                  .files = std::move(found.files)};
}

}  // namespace wisdom::backends
