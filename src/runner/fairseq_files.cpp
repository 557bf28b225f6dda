#include "fairseq_files.hpp"

#include <fmt/format.h>

#include "wisdom/graph/format.hpp"
#include "wisdom/hub/fairseq.hpp"
#include "wisdom/protocol/backend.hpp"

namespace wisdom::runner {
namespace {

/// Empty if none of them is set.
std::string_view first_set(const protocol::Settings& settings, std::initializer_list<std::string_view> names) {
  for (const auto name : names) {
    const auto differs = [&](auto field) { return settings.*field != protocol::Settings().*field; };
    if (std::visit(differs, protocol::option_named(name).field)) return name;
  }
  return {};
}

void check_suitable(const protocol::Settings& settings) {
  const auto flag = first_set(settings, {"revision", "base-model", "tokenizer", "onnx", "candidates", "pairs",
                                         "text-pair", "input", "shape", "tokenizer-restore"});
  if (!flag.empty() || settings.task.value_or("translation") != "translation") {
    throw Error(Fault::input,
                fmt::format("--{} means nothing to the fairseq model {}",
                            flag.empty() ? "task " + *settings.task : std::string(flag), *settings.model),
                "Leave it out.");
  }
  if (const auto backend = protocol::backend_of(settings); backend != "libtorch" && backend != "auto") {
    throw Error(Fault::unsupported, fmt::format("--backend {} cannot run {}", backend, *settings.model),
                "it is a fairseq checkpoint", "Use --backend libtorch.");
  }
}

}  // namespace

std::optional<Resolved> resolve_fairseq(const protocol::Settings& settings) {
  if (!settings.model) return std::nullopt;
  const auto& model = *settings.model;
  const auto flag = first_set(settings, {"data", "bpe-codes", "sentencepiece-model", "nonbreaking-prefixes",
                                         "lowercase", "moses-no-dash-splits", "pretokenized"});
  const bool own_code = settings.worker || protocol::backend_of(settings) == "script";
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

}  // namespace wisdom::runner
