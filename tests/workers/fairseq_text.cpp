// The steps of a fairseq model's text, for the tests that compare them with Python's. Standard input is a JSON list of
// texts, and standard output a list of what became of them.
//   fairseq_text tokenize|tokenize-whole-dashes LANGUAGE [PREFIXES]
//   fairseq_text detokenize LANGUAGE
//   fairseq_text split CODES
//   fairseq_text round-trip DICTIONARY [SENTENCEPIECE_MODEL]

#include <exception>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "fairseq/codes.hpp"
#include "fairseq/moses.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/text/fairseq.hpp"

namespace {

using namespace wisdom;
using namespace wisdom::text;

std::function<Json(const std::string&)> step_of(const std::vector<std::string>& words) {
  const auto& command = words.at(1);
  const auto& subject = words.at(2);
  if (command == "detokenize") return [subject](const auto& line) { return moses::detokenize(line, subject); };
  if (command == "split") return [codes = Codes(subject)](const auto& line) { return codes.split(line); };
  if (command == "round-trip") {
    FairseqTextOptions options{.source_dictionary = subject, .target_dictionary = subject, .moses = false};
    if (words.size() > 3) options.sentencepiece_model = words[3];
    return [model = FairseqText(options)](const auto& line) {
      const auto ids = model.encode(line);
      return Json::array({ids, model.decode(ids)});
    };
  }
  const moses::Rules rules{subject, words.size() > 3 ? read_prefixes(words[3]) : built_in_prefixes(subject),
                           command == "tokenize"};
  return [rules](const auto& line) { return moses::tokenize(line, rules); };
}

}  // namespace

int main(int count, char** words) try {
  const auto step = step_of({words, words + count});
  auto results = Json::array();
  for (const auto& line : Json::parse(std::cin)) results.push_back(step(line.get<std::string>()));
  std::cout << results << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
