// Each command is sent to a model or a file that isn't there. If it ends just as it does without a line's flags, they
// have passed all its checks, and nothing had to be measured.

#include <map>
#include <sstream>

#include <catch2/catch_test_macros.hpp>
#include <fmt/format.h>

#include "support/program.hpp"

namespace wisdom::test {
namespace {

/// By a command's name in the list.
const std::map<std::string, std::string> kLeastWords{{"none", "--model ./absent"},
                                                     {"run", "run --model ./absent"},
                                                     {"ab", "ab --model ./absent"},
                                                     {"capacity", "capacity --model ./absent --slo p95=200ms"},
                                                     {"micro", "micro --model ./absent"},
                                                     {"suite", "suite ./absent"},
                                                     {"compare", "compare ./absent ./absent ./absent"},
                                                     {"merge", "merge ./absent ./absent"},
                                                     {"report", "report ./absent"},
                                                     {"export", "export ./absent"},
                                                     {"doctor", "doctor"}};

std::vector<std::string> split_words(const std::string& text, char separator = ' ') {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; getline(stream, word, separator);) words.push_back(word);
  return words;
}

struct ListedFlags {
  std::vector<std::string> taken;  ///< One for each choice.
  std::string made_up;             ///< With a choice or a flag that never was, to show that its loss would be seen.
};

ListedFlags expand_choices(const std::string& flags) {
  const auto open = flags.find('{');
  if (open == std::string::npos) return {{flags}, "--made-up" + flags};
  const auto close = flags.find('}');
  const auto with = [&](const std::string& choice) { return flags.substr(0, open) + choice + flags.substr(close + 1); };
  ListedFlags listed{.made_up = with("made-up")};
  for (const auto& choice : split_words(flags.substr(open + 1, close - open - 1), ','))
    listed.taken.push_back(with(choice));
  return listed;
}

std::vector<ListedFlags> flags_listed_for(const std::string& command) {
  std::vector<ListedFlags> listed;
  for (const auto& line : split_words(read_file("tests/fixtures/format-1/commands.txt", Fault::input), '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    const auto colon = line.find(": ");
    for (const auto& name : split_words(line.substr(0, colon))) {
      if (!kLeastWords.contains(name)) FAIL("there is no command line for " << name);
      if (name == command) listed.push_back(expand_choices(line.substr(colon + 2)));
    }
  }
  return listed;
}

}  // namespace

TEST_CASE("each released command takes each of its released flags and choices", "[formats]") {
  const Scratch folder;
  folder.write("texts.txt", "Some tea.\nSome milk.\n");
  folder.write("pairs.tsv", "Some tea.\tSome milk.\n");
  folder.write("table.csv", "text,label\nSome tea.,hot\n");
  folder.write("numbers.csv", "1,2\n");
  folder.write("model.py", "def infer(model, tokenizer, texts): pass\n");

  for (const auto& entry : kLeastWords) {
    const auto& command = entry.first;
    const auto& least = entry.second;
    CAPTURE(least);
    const auto bare = run_program(folder, split_words(least));
    const auto first_error = bare.err.substr(0, bare.err.find('\n'));
    REQUIRE((command == "doctor" ? bare.code == 0 : first_error.find("absent") != std::string::npos));
    const auto takes = [&](const std::string& flags) {
      const auto outcome = run_program(folder, split_words(fmt::format("{} {}", least, flags)));
      // Flags for tensors and for fairseq are refused only once the model turns out to be of neither kind.
      const auto for_the_model = [&](const char* words) { return outcome.err.find(words) != std::string::npos; };
      if (for_the_model("--shape with ./absent\n") || for_the_model("means nothing to ./absent\n")) return true;
      return outcome.code == 0 || (outcome.code == bare.code && outcome.err.starts_with(first_error));
    };
    for (const auto& [taken, made_up] : flags_listed_for(command)) {
      for (const auto& flags : taken) {
        CAPTURE(flags);
        CHECK(takes(flags));
      }
      // It reads its file before it looks at a budget.
      if (command == "suite" && made_up.starts_with("--budget")) continue;
      CAPTURE(made_up);
      CHECK_FALSE(takes(made_up));
    }
  }
}

}  // namespace wisdom::test
