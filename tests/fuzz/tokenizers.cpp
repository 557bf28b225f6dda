// An input is a text to encode, and then the name and the content of each file.
#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include <fmt/format.h>

#include "harness.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/text/fairseq.hpp"
#include "wisdom/text/tokenizer.hpp"

namespace wisdom::fuzz {
namespace {

using Files = std::map<std::string, std::string, std::less<>>;

constexpr auto kNames = std::to_array<std::string_view>(
    {"tokenizer.json", "tokenizer_config.json", "config.json", "special_tokens_map.json", "added_tokens.json",
     "vocab.txt", "vocab.json", "merges.txt", "dict.txt", "bpecodes", "spm.model", "prefixes", "options"});
constexpr std::string_view kText =
    "Mr. Zoë's  tea-pot <mask> [MASK] costs $3.50... \"주전자가\" 水壶, ﬁ\u0301 🫖 żółw!";
constexpr std::size_t kShortLength = 9;

std::string joined(const Files& files) {
  std::string input(kText);
  for (const auto& [name, content] : files) input += fmt::format("{0}{1}{0}{2}", kSeparator, name, content);
  return input;
}

Json cases_in(const char* name) { return Json::parse(fixture(fs::path("tokenizers") / name)); }

void add_wordpiece_seeds(std::vector<std::string>& seeds) {
  const auto vocabulary = fixture("tokenizers/vocab.txt");
  auto ids = Json::object();
  std::istringstream lines(vocabulary);
  for (std::string token; std::getline(lines, token);) ids.emplace(token, ids.size());
  for (auto all = cases_in("cases.json"); auto& one : all["cases"]) {
    Files files;
    if (one["files"].contains("tokenizer.json")) {
      one["files"]["tokenizer.json"]["model"]["vocab"] = ids;
    } else {
      files["vocab.txt"] = vocabulary;
    }
    for (const auto& [name, content] : one["files"].items()) files[name] = content.dump();
    seeds.push_back(joined(files));
  }
}

/// In the fixture, "@name" stands for a table that it stores once.
void expand(Json& value, const Json& tables) {
  if (value.is_structured()) {
    for (auto& inner : value) expand(inner, tables);
  } else if (value.is_string() && tables.contains(value.get<std::string>())) {
    value = tables[value.get<std::string>()];
  }
}

void add_subword_seeds(std::vector<std::string>& seeds) {
  for (auto all = cases_in("subwords.json"); auto& one : all["cases"]) {
    expand(one["files"], all["shared"]);
    Files files;
    for (const auto& [name, content] : one["files"].items()) {
      files[name] = content.is_string() ? content.get<std::string>() : content.dump();
    }
    seeds.push_back(joined(files));
  }
}

void add_fairseq_seeds(std::vector<std::string>& seeds) {
  const auto dictionary = fixture("fairseq/pl-en/dict.pl.txt");
  const auto codes = fixture("fairseq/pl-en/bpecodes");
  for (const auto* options : {"en", "pl", "frL", "fi", "cs", "koD", "enM"}) {
    seeds.push_back(joined({{"dict.txt", dictionary}, {"bpecodes", codes}, {"options", options}}));
  }
  seeds.push_back(joined({{"dict.txt", "tea 2\n<s> 1 #fairseq:overwrite\n"}, {"prefixes", "Mr\nNo #NUMERIC_ONLY#\n"}}));
  for (const auto* name : {"bpe", "bpe-symbols", "unigram", "unigram-spaces", "unigram-symbols"}) {
    seeds.push_back(joined({{"dict.txt", "▁ 1\n"}, {"spm.model", fixture(fmt::format("tokenizers/{}.model", name))}}));
  }
}

std::vector<std::string> tokenizer_seeds() {
  std::vector<std::string> seeds;
  add_wordpiece_seeds(seeds);
  add_subword_seeds(seeds);
  add_fairseq_seeds(seeds);
  return seeds;
}

void require_known(const text::Ids& ids, std::size_t size) {
  require(std::ranges::all_of(ids, [&](auto id) { return id >= 0 && std::cmp_less(id, size); }),
          "ids are below the vocabulary's size");
}

/// A model may answer with any id.
text::Ids with_others(text::Ids ids, std::size_t size) {
  const auto end = static_cast<std::int32_t>(size);
  ids.insert(ids.end(), {0, end / 3, end / 2, end - 1, end, -1, INT32_MAX});
  return ids;
}

void use_transformers(std::string_view sentence, const fs::path& folder) {
  const auto tokenizer = text::load_tokenizer(folder);
  const auto size = tokenizer->size();
  const auto& [unknown, padding, start, separator, mask] = tokenizer->special();
  for (const auto& id : {unknown, padding, start, separator, mask}) {
    if (id) require_known({*id}, size);
  }
  if (sentence.size() % 4 == 0) tokenizer->lower_case_first();
  const auto whole = tokenizer->encode(sentence, SIZE_MAX);
  require_known(whole.ids, size);
  require(!find_invalid_utf8(tokenizer->decode(with_others(whole.ids, size))), "decoded text is UTF-8");
  const auto cut = tokenizer->encode(sentence, kShortLength);
  require(cut.ids.size() <= kShortLength, "a cut text fits");
  require(cut.ids.size() + cut.cut_tokens == whole.ids.size(), "every token is kept or counted as cut");
  const auto pair = tokenizer->encode_pair(sentence, "tea pot", kShortLength);
  require_known(pair.ids, size);
  require(pair.ids.size() <= kShortLength, "a cut pair fits");
}

/// "options" holds a language, and then letters that each switch something.
void use_fairseq(std::string_view sentence, const Files& files, const fs::path& folder) {
  const auto path = [&](const char* name) {
    return files.contains(name) ? std::optional(folder / name) : std::nullopt;
  };
  const auto options = path("options") ? files.at("options") : "";
  const auto has = [&](char letter) { return options.find(letter) != std::string::npos; };
  const text::FairseqText text({folder / "dict.txt", folder / "dict.txt", path("bpecodes"), path("spm.model"),
                                path("prefixes"), options.substr(0, 2), options.substr(0, 2), !has('M'), !has('D'),
                                has('L')});
  const auto ids = text.encode(sentence);
  require_known(ids, text.source_size());
  require(!find_invalid_utf8(text.decode(with_others(ids, text.target_size()))), "decoded text is UTF-8");
}

void use_tokenizer(std::string_view input, const fs::path& folder) {
  const auto parts = parts_of(input);
  Files files;
  for (std::size_t at = 1; at + 1 < parts.size(); at += 2) {
    if (std::ranges::count(kNames, parts[at]) > 0) files.emplace(parts[at], parts[at + 1]);
  }
  for (const auto& entry : fs::directory_iterator(folder)) fs::remove(entry);
  for (const auto& [name, content] : files) put_file(folder / name, content);
  if (files.contains("dict.txt")) return use_fairseq(parts[0], files, folder);
  use_transformers(parts[0], folder);
}

}  // namespace

const Harness kTokenizer{tokenizer_seeds, use_tokenizer};

}  // namespace wisdom::fuzz
