#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/pattern.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::settings {

namespace {

void refuse_if(bool wrong, std::string_view what, std::string_view advice, Fault fault = Fault::input) {
  if (wrong) throw Error(fault, what, advice);
}

void check_server(const Settings& settings) {
  const auto has_port = [](std::string_view text) { return text.find(kPort) != std::string_view::npos; };
  if (settings.url && find_pattern("^https?://[^/[:space:]][^[:space:]]*$", *settings.url).empty())
    throw bad_value("--url", *settings.url, "Give an address such as http://127.0.0.1:8000.");
  const bool told_port = settings.serve && (has_port(*settings.serve) || std::ranges::any_of(settings.env, has_port));
  refuse_if(is_attached(settings) && has_port(*settings.url), "{port} in --url needs a server that we start",
            "Add --serve, or give the port of the one that is running.");
  refuse_if(settings.serve && !told_port && has_port(settings.url.value_or(std::string(kPort))),
            "the server of --serve would not know on which port to listen",
            "Put {port} in its command or in an --env, or give its own address with --url.");
  refuse_if(told_port && settings.url && !has_port(*settings.url),
            "--serve listens on {port}, and --url names another port", "Write {port} in --url too.");
  refuse_if(settings.api == kJsonApi && !settings.body, "--api json needs a request",
            R"(Add --body FILE, with JSON such as {"inputs": "{text}"}.)");
  check_api(settings, settings.api.value_or(std::string(kChatApi)), Fault::input);
}

}  // namespace

void check_api(const Settings& settings, std::string_view api, Fault fault) {
  const auto refuse = [&](bool wrong, std::string_view flags, std::string_view advice) {
    refuse_if(wrong, fmt::format("the {} API takes no {}", api, flags), advice, fault);
  };
  const bool texts_given = settings.sentences || !settings.text.empty();
  refuse(!generates(api) && (settings.max_new_tokens || settings.min_new_tokens),
         "--max-new-tokens or --min-new-tokens", "Leave them out.");
  refuse(settings.chat && api != kChatApi, "--chat", "Leave it out.");
  refuse(has_pairs(settings) && api != kRerankApi && api != kJsonApi, "pairs",
         "Give single texts, or for a reranking server add --api rerank.");
  refuse(api == kRerankApi && !has_pairs(settings) && (texts_given || settings.length), "single texts or --length",
         "Give it queries and documents with --pairs or --text-pair.");
  refuse(settings.batch > 1 && (generates(api) || api == kJsonApi), "--batch",
         "Leave it out. For many requests at once, use `wisdom-bench capacity`.");
  refuse_if(settings.tokenizer && !settings.length, "with a server, --tokenizer only serves --length",
            "Leave it out, or add --length.", fault);
}

void check(const Settings& settings) {
  const bool reverse_dictionary = settings.task == "reverse-dictionary";
  refuse_if(!has_subject(settings), "no model is named",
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
  for (const auto& variable : settings.env) {
    if (find_pattern("^[^=[:space:]]+=", variable).empty())
      throw bad_value("--env", variable, "Give a name and its value, as in OMP_WAIT_POLICY=passive.");
  }
  if (settings.serve || settings.url) check_server(settings);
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
