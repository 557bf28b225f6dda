#include "wisdom/protocol/settings.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "wisdom/core/digest.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/protocol/backend.hpp"
#include "wisdom/protocol/duration_json.hpp"
#include "wisdom/protocol/integer_json.hpp"

namespace wisdom::protocol {
namespace {

Error bad_value(const Option& option, std::string_view value, std::string_view advice) {
  return wisdom::bad_value(fmt::format("--{}", option.name), value, advice);
}

void parse(const Option& option, std::string_view text, std::string& value) {
  if (trim(text).empty()) throw bad_value(option, text, "Give it a value, or leave the flag out.");
  if (!option.choices.empty() && std::ranges::find(option.choices, text) == option.choices.end()) {
    throw bad_value(option, text, fmt::format("Choose from: {}.", fmt::join(option.choices, ", ")));
  }
  value = text;
}

void parse(const Option& option, std::string_view text, int& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < 1 || value > option.most) {
    throw bad_value(option, text, fmt::format("Give a whole number from 1 to {}.", option.most));
  }
}

void parse(const Option& option, std::string_view text, bool& value) {
  if (text != "true" && text != "false") throw bad_value(option, text, "Give true or false.");
  value = text == "true";
}

void parse(const Option& option, std::string_view text, Duration& value) {
  const auto duration = parse_duration(text);
  if (!duration) throw bad_value(option, text, "Give a duration such as 90s, 20m or plain seconds.");
  value = *duration;
}

template <class T>
void parse(const Option& option, std::string_view text, std::optional<T>& value) {
  parse(option, text, value.emplace());
}

void parse(const Option& option, std::string_view text, std::vector<std::string>& values) {
  parse(option, text, values.emplace_back());
}

}  // namespace

const Option& option_named(std::string_view name) {
  const auto found = std::ranges::find(options(), name, &Option::name);
  if (found != options().end()) return *found;
  std::vector<std::string_view> names;
  for (const auto& option : options()) names.push_back(option.name);
  throw Error(Fault::input, fmt::format("there is no setting called \"{}\"", name),
              fmt::format("Choose from: {}.", fmt::join(names, ", ")));
}

std::vector<std::string_view> rivals_of(std::string_view name) {
  if (name == "pairs") return {"text", "sentences", "text-pair"};
  for (auto group : {std::vector<std::string_view>{"text", "sentences", "pairs"}, {"backend", "worker", "script"}}) {
    if (std::erase(group, name) > 0) return group;
  }
  return {};
}

bool has_pairs(const Settings& settings) { return settings.pairs || !settings.text_pair.empty(); }

const std::optional<std::string>& input_file(const Settings& settings) {
  return settings.pairs ? settings.pairs : settings.sentences;
}

bool has_references(const Settings& settings) { return settings.references || settings.reference_column; }

void reset(Settings& settings, std::string_view name) {
  std::visit([&](auto field) { settings.*field = Settings().*field; }, option_named(name).field);
  settings.given.erase(std::string(name));
}

void assign(Settings& settings, std::string_view name, std::string_view value) {
  const auto& option = option_named(name);
  if (find_invalid_utf8(value)) throw bad_value(option, value, "It isn't UTF-8. Use a UTF-8 locale and file names.");
  std::visit([&](auto field) { parse(option, value, settings.*field); }, option.field);
  settings.given.emplace(name);
}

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
  refuse_if(has_pairs(settings) && settings.length, "--length cannot repeat or cut a pair",
            "Leave it out, or give single texts.");
  refuse_if(has_pairs(settings) && settings.candidates, "a reverse dictionary takes no pairs",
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
  refuse_if(settings.candidates && settings.task && !reverse_dictionary, "--candidates is for a reverse dictionary",
            "Leave out --task or --candidates.");
  refuse_if(settings.max_new_tokens && settings.min_new_tokens > settings.max_new_tokens,
            "--min-new-tokens is above --max-new-tokens", "Make them equal for outputs of one length.");
  refuse_if(has_references(settings) && settings.length,
            "--length changes the inputs, so --references no longer fit them", "Leave one of them out.");
  refuse_if(settings.idle > std::chrono::hours(1), "--idle is more than an hour", "Give it a unit, as in 500ms.");
  refuse_if(settings.idle && settings.requests, "--idle leaves no --requests in flight", "Leave one of them out.");
  check_backend(settings);
}

const std::string& subject(const Settings& settings) {
  if (settings.model) return *settings.model;
  return settings.script ? *settings.script : *settings.worker;
}

SettingTexts workload_of(const Settings& settings) {
  SettingTexts workload;
  for (const Json values = settings; const auto& [name, value] : values.items()) {
    if (option_named(name).role != Role::workload) continue;
    workload[name] = value.is_array()    ? fmt::format("#{:.8}", digest(value.get<std::vector<std::string>>()))
                     : value.is_string() ? value.get<std::string>()
                                         : value.dump();
  }
  for (auto& [name, value] : workload) {
    if (name.ends_with("column")) value = lower(value);
  }
  if (settings.idle)
    workload["idle"] = fmt::format("{}ms", std::chrono::duration<double, std::milli>(*settings.idle).count());
  return workload;
}

std::string case_id(const Settings& settings) {
  std::string id = subject(settings);
  const std::string_view own_code = settings.script ? "script" : "worker";
  for (const auto& [name, value] : workload_of(settings)) {
    if (settings.given.contains(name) && name != (settings.model ? "model" : own_code))
      id += fmt::format(" {}={}", name, value);
  }
  return id;
}

void to_json(Json& json, const Settings& settings) {
  json = Json::object();
  for (const auto& option : options()) {
    std::visit([&](auto field) { put_if_present(json, option.name, settings.*field); }, option.field);
  }
}

void from_json(const Json& json, Settings& settings) {
  for (const auto& option : options()) {
    std::visit([&](auto field) { get_checked(json, option.name, settings.*field); }, option.field);
  }
}

}  // namespace wisdom::protocol
