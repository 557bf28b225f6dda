#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/settings/options.hpp"

namespace wisdom::settings {

void check(const Settings& settings) {
  const auto refuse_if = [](bool wrong, std::string_view what, std::string_view advice) {
    if (wrong) throw Error(Fault::input, what, advice);
  };
  const bool reverse_dictionary = settings.task == "reverse-dictionary";
  refuse_if(!settings.model && !settings.worker && !settings.script, "no model is named",
            "Give --model a hub name, a folder or a file, or try --model demo. See --help.");
  refuse_if(settings.memory_limit && !parse_bytes(*settings.memory_limit), "--memory-limit needs a size with its unit",
            "Give one such as 800MB or 4GB.");
  refuse_if(!settings.model && (settings.revision || settings.base_model || settings.onnx),
            "--revision, --base-model and --onnx need a model", "Name it with --model.");
  refuse_if(settings.sentences && !settings.text.empty(), "--sentences and --text both give the inputs",
            "Leave one of them out.");
  refuse_if(settings.pairs && (settings.sentences || !settings.text.empty() || !settings.text_pair.empty()),
            "--pairs gives both texts of each input",
            "Leave it out, or leave out --sentences, --text and --text-pair.");
  refuse_if(!settings.files.empty() && (input_file(settings) || !settings.text.empty() || has_pairs(settings)),
            "--files and texts both give the inputs", "Leave out --files, or --sentences, --pairs and --text.");
  refuse_if(!settings.files.empty() && (settings.length || settings.candidates || settings.chat),
            "--length, --candidates and --chat are for texts, not for --files", "Leave them out.");
  refuse_if(settings.chat && has_pairs(settings), "a chat takes no pairs", "Leave out --chat, or give single texts.");
  refuse_if(has_pairs(settings) && settings.length, "--length cannot repeat or cut a pair",
            "Leave it out, or give single texts.");
  refuse_if(has_pairs(settings) && settings.candidates, "--candidates takes no pairs",
            "Leave out --candidates, or give single texts.");
  refuse_if(settings.pair_column && !settings.pairs, "--pair-column needs a file of pairs", "Name it with --pairs.");
  refuse_if(settings.pairs && settings.column.has_value() != settings.pair_column.has_value(), "a pair has two columns",
            "Give both --column and --pair-column.");
  refuse_if(settings.candidate_column && !settings.candidates, "--candidate-column needs a file of candidates",
            "Name it with --candidates.");
  refuse_if(settings.reference_column && !settings.references && !(input_file(settings) && settings.column),
            "--reference-column needs a table", "Add --references FILE, or name the inputs' own file and --column.");
  refuse_if(settings.bpe_codes && settings.sentencepiece_model,
            "--bpe-codes and --sentencepiece-model both give the subwords", "Leave one of them out.");
  refuse_if(settings.pretokenized && (settings.moses_no_dash_splits || settings.nonbreaking_prefixes),
            "--moses-no-dash-splits and --nonbreaking-prefixes mean nothing with --pretokenized",
            "Leave out those or --pretokenized.");
  refuse_if(settings.worker && settings.given.contains("backend"), "--worker and --backend both name the engine",
            "Leave one of them out.");
  refuse_if(!settings.candidates && (reverse_dictionary || settings.slots || settings.candidate_count),
            "a reverse dictionary needs candidates", "Add --candidates FILE, with one candidate a line.");
  refuse_if(settings.candidates && settings.task && !reverse_dictionary && settings.task != kZeroShotTask,
            "--candidates is for a reverse dictionary or for zero-shot classification",
            "Leave out --task or --candidates.");
  refuse_if(settings.max_new_tokens && settings.min_new_tokens > settings.max_new_tokens,
            "--min-new-tokens is above --max-new-tokens", "Make them equal for outputs of one length.");
  refuse_if(has_references(settings) && settings.length,
            "--length changes the inputs, so --references no longer fit them", "Leave one of them out.");
  refuse_if(settings.idle > std::chrono::hours(1), "--idle is more than an hour", "Give it a unit, as in 500ms.");
  refuse_if(settings.idle && settings.requests, "--idle leaves no --requests in flight", "Leave one of them out.");
  if (const auto* option = settings.task == "tokenize" ? first_not_for(settings, Use::tokenizer_alone) : nullptr)
    throw Error(Fault::input, fmt::format("--{} means nothing to --task tokenize", option->name), "Leave it out.");
}

void check_task(const Settings& settings, Fault fault) {
  for (const auto& option : options()) {
    if (!settings.task || std::empty(option.tasks) || !is_set(settings, option)) continue;
    if (std::ranges::count(option.tasks, *settings.task) > 0) continue;
    throw Error(fault, fmt::format("--{} means nothing to --task {}", option.name, *settings.task),
                fmt::format("Leave it out, or use --task {}.", fmt::join(option.tasks, " or ")));
  }
}

}  // namespace wisdom::settings
