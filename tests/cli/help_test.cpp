#include <sstream>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/golden.hpp"
#include "support/program.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/settings/options.hpp"

using namespace wisdom;
using Catch::Matchers::ContainsSubstring;

namespace {

std::vector<std::string> pieces_of(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; getline(stream, piece, separator);) {
    if (!piece.empty()) pieces.push_back(piece);
  }
  return pieces;
}

test::Outcome run_typed(const std::string& line) { return test::run_program(test::Scratch(), pieces_of(line, ' ')); }

std::string help_printed_by(const std::string& line) {
  const auto outcome = run_typed(line);
  REQUIRE(outcome.code == 0);
  for (const auto& printed : pieces_of(outcome.out, '\n')) {
    if (display_width(printed) > 80) FAIL_CHECK("too wide: " << printed);
  }
  return outcome.out;
}

std::vector<std::string> commands_in_help() {
  const auto help = help_printed_by("--help");
  const auto start = help.find('\n', help.find("Commands:"));
  std::vector<std::string> names;
  for (const auto& line : pieces_of(help.substr(start, help.find("\n\n", start) - start), '\n'))
    names.push_back(pieces_of(line, ' ').front());
  return names;
}

/// Without the program's name.
std::vector<std::string> examples_in(const std::string& help) {
  constexpr std::string_view kStart = "    wisdom-bench ";
  std::vector<std::string> examples;
  for (const auto& line : pieces_of(replace_all(help, "\\\n", ""), '\n')) {
    if (line.starts_with(kStart)) examples.push_back(line.substr(kStart.size()));
  }
  return examples;
}

}  // namespace

TEST_CASE("--help fits a screen, with the commands, three examples and where the rest is", "[cli][help]") {
  const auto help = help_printed_by("--help");
  CHECK(std::ranges::count(help, '\n') <= 40);
  CHECK(examples_in(help).size() == 3);
  CHECK(commands_in_help().size() == 16);
  CHECK_THAT(help, ContainsSubstring("wisdom-bench help COMMAND"));
  CHECK(help_printed_by("help") == help);
  CHECK(help_printed_by("-h") == help);
}

TEST_CASE("each command's help has examples, which use only flags and values that it takes", "[cli][help]") {
  for (const auto& name : commands_in_help()) {
    CAPTURE(name);
    const auto help = help_printed_by("help " + name);
    CHECK(help_printed_by(name + " --help") == help);
    CHECK_THAT(help, ContainsSubstring("\nExample"));
    const bool runs_scripts = name != "micro" && help.find("  --script FILE  ") != std::string::npos;
    if (runs_scripts) CHECK_THAT(help, ContainsSubstring("infer(model,"));
    if (name == "setup") continue;
    // The others stop at a model or a file that isn't there.
    for (const auto& example : examples_in(help)) {
      if (example.find("--url") != std::string::npos) continue;
      CHECK_THAT(run_typed(example).err, !ContainsSubstring("--help") && !ContainsSubstring("cannot be \"") &&
                                             !ContainsSubstring("means nothing"));
    }
  }
}

TEST_CASE("the help of run has every setting, the rare ones last, and marks those that take lists", "[cli][help]") {
  const auto help = help_printed_by("run --help");
  for (const auto& option : settings::options())
    CHECK_THAT(help, ContainsSubstring("\n  --" + std::string(option.name)));
  CHECK(help.find("\n  --out") < help.find("Rarely needed"));
  CHECK(help.find("\n  --bpe-codes") > help.rfind("Rarely needed"));
  CHECK_THAT(help, ContainsSubstring("Comma lists:") && ContainsSubstring("--threads N,..."));
  CHECK_THAT(help_printed_by("ab --help"), !ContainsSubstring(",...") && !ContainsSubstring("--retries"));
  CHECK(help_printed_by("--model demo --help") == help);
}

TEST_CASE("a misspelt command, flag, key or value is refused with the nearest right one", "[cli][help]") {
  const std::vector<std::pair<std::string, std::string>> slips{
      {"comapre a b", "compare"},
      {"help bisetc", "bisect"},
      {"completions bsah", "bash"},
      {"--modle demo", "--model"},
      {"--model demo --thread=2", "--threads"},
      {"capacity --model demo --sol p95=1s", "--slo"},
      {"capacity --model demo --slo frist_token:p95=1s", "first_token"},
      {"micro --modle demo", "--model"},
      {"micro --model demo --bacth 2", "--batch"},
      {"--model demo --backend onnx", "onnxruntime"},
      {"--model demo --precision fp32,INT8", "int8"},
      {"--model demo --budget laod=1s", "load"},
      {"ab --model demo --vs thraeds=1", "threads"},
      {"tune --model demo --try precison=int8", "precision"},
      {"tune --model demo --goal memroy", "memory"},
      {"compare a b --threshold latancy=5%", "latency"},
      {"compare a b --accept hardwear", "hardware"},
      {"compare a b --format markdwon", "markdown"},
      {"report a --format html,xslx", "xlsx"},
      {"export a --format cvs", "csv"},
      {"suite a --executor slrum", "slurm"},
      {"suite a --out b --retry-failed --status timout", "timeout"}};
  for (const auto& [line, meant] : slips) {
    CAPTURE(line);
    const auto outcome = run_typed(line);
    CHECK(outcome.code == 2);
    CHECK_THAT(outcome.err, ContainsSubstring("Did you mean \"" + meant + "\"?"));
  }
}

TEST_CASE("a word that is near nothing gets no guess, and another command's flag gets that command", "[cli][help]") {
  for (const char* line : {"bert", "--zebra", "report a --format pdf", "ab --model demo --vs zebra=1"})
    CHECK_THAT(run_typed(line).err, ContainsSubstring("error") && !ContainsSubstring("Did you mean"));
  CHECK_THAT(run_typed("--model demo --vs threads=1").err, ContainsSubstring("It is a flag of ab."));
}

TEST_CASE("docs/flags.md is what the table of commands and flags gives", "[cli][help]") {
  const auto page = run_typed("help --markdown").out;
  INFO("To bring it up to date: wisdom-bench help --markdown > docs/flags.md");
  test::check_golden("docs/flags.md", page);
}
