#include "help_texts.hpp"

#include <map>

namespace wisdom::cli {
namespace {

Topic script_topic() {
  return {"A script's functions",
          "--script FILE times your own Python. Only infer is required. Each of the others is timed as one stage of "
          "the load, and request.paths[\"folder\"] is the folder of any --model. See docs/python.md.",
          {{"load_config(request)", "Returns anything, which is passed on as config"},
           {"load_tokenizer(request, config)", "Returns the tokenizer"},
           {"load_checkpoint(request, config)", "Returns the model"},
           {"prepare(request, model, tokenizer)", "Returns the model to use, or None for the same one"},
           {"infer(model, tokenizer, texts)",
            "Returns an answer for each text: a string, a dict of scores by label, or a row of numbers"}}};
}

Topic lists_topic(std::string_view text) { return {"Comma lists", text}; }

Topic exit_topic(std::string_view text) { return {"Exit codes", text}; }

Topic verdict_exit_topic() {
  return exit_topic(
      "0 for a pass, 1 for a regression, 2 if nothing ran, 3 if a case failed, and 4 if the two cannot be compared. "
      "An inconclusive verdict gives 0, or 5 with --strict.");
}

std::map<std::string_view, HelpText> texts_of_measuring_commands() {
  return {
      {"run",
       {"It starts the model in several fresh processes, times each stage up to the first answer, and then times "
        "each input. Without inputs of yours it uses built-in ones. It prints the figures, and saves them with a web "
        "page and a workbook. The word \"run\" may be left out.",
        {{"See why a model is slow to start",
          "wisdom-bench run --model sentence-transformers/all-MiniLM-L6-v2\n--backend sentence-transformers --profile"},
         {"Compare two runtimes, at 1 and at 2 threads",
          "wisdom-bench run --model sentence-transformers/all-MiniLM-L6-v2\n--backend libtorch,onnxruntime --threads "
          "1,2"},
         {"Measure a server that is running", "wisdom-bench run --url http://127.0.0.1:8000 --model my-model"}},
        {lists_topic("A flag shown with \",...\" takes several values, and each combination is measured as one case: "
                     "--batch 1,8 --threads 1,2 gives four. A path may hold a comma, so for several models repeat the "
                     "flag: --model a --model b. --dry-run lists the cases."),
         script_topic()},
        "commands.md"}},
      {"ab",
       {"Side A is what the flags describe. Side B is the same, but for what --vs changes. With --base-ref, A is that "
        "commit and B your working tree. The sides take turns, so a busy machine slows both alike, and pairs of "
        "processes are added until the verdict is clear.",
        {{"See what int8 does to speed and answers", "wisdom-bench ab --model ./my-model --vs precision=int8"},
         {"Fail a pull request that is over 10% slower than main",
          "wisdom-bench ab --script model.py --base-ref main --threshold 10%"}},
        {verdict_exit_topic(), script_topic()},
        "ci-gate.md"}},
      {"bisect",
       {"Run it inside the git repository. It checks commits out in temporary folders and compares them as ab does, "
        "so your working tree stays as it is.",
        {{"Search from the tag v1.0 to the newest commit", "wisdom-bench bisect v1.0 HEAD --script model.py"}},
        {exit_topic("0 if it found the commit, 5 if it could name none, and 2 if nothing ran."), script_topic()},
        "finding-the-commit.md"}},
      {"tune",
       {"It tries other runtimes and precisions, drops those whose answers differ too much, and measures the best "
        "against the model as you gave it. The winner goes to best/ in the results, with code that loads it.",
        {{"Make each call faster", "wisdom-bench tune --model sentence-transformers/all-MiniLM-L6-v2"},
         {"Make it start sooner", "wisdom-bench tune --model ./my-model --goal first_answer"}},
        {lists_topic("--try threads=2,4 adds a contender for each value. For paths, repeat --try. Other flags take "
                     "one value, and describe the model as it runs today."),
         script_topic()},
        "tune.md"}},
      {"capacity",
       {"It sends requests at random times, to workers that stay loaded or to a server, and searches for the highest "
        "rate at which the objective of --slo holds.",
        {{"Find the rate at which 95% of requests take at most 200 ms",
          "wisdom-bench capacity --model ./my-model --slo p95=200ms --replicas 1,2"},
         {"Ask the same of a server, for its first token",
          "wisdom-bench capacity --url http://127.0.0.1:8000 --model my-model\n--slo first_token:p95=500ms"}},
        {lists_topic("A flag shown with \",...\" takes several values. --replicas 1,2 --threads 1,2 tries all four "
                     "ways to share out the cores."),
         script_topic()},
        "capacity.md"}},
      {"suite",
       {"The file lists cases, with the flags of run as its keys. Each case is saved as it ends, and one that fails "
        "does not stop the others.",
        {{"Run a suite", "wisdom-bench suite nightly.json --out results/nightly"},
         {"Go on after an interruption", "wisdom-bench suite nightly.json --out results/nightly --resume"}},
        {{"The file",
          R"({"cases": [{"model": "./my-model", "batch": [1, 8]}]} gives two cases. A list in the file does what a )"
          "comma list does for run."}},
        "suites.md"}},
      {"micro",
       {"It times the native engine's steps one by one, and hands any --benchmark_NAME=VALUE flag to Google "
        "Benchmark.",
        {{"Time each step five times", "wisdom-bench micro --model ./my-model --benchmark_repetitions=5"}},
        {},
        "commands.md"}}};
}

std::map<std::string_view, HelpText> texts_of_other_commands() {
  return {
      {"compare",
       {"It measures nothing. Several baselines show how much runs vary by themselves. Where both sides can be run "
        "now, ab sees smaller changes.",
        {{"Compare two runs", "wisdom-bench compare results/before results/after"}},
        {verdict_exit_topic()},
        "ci-gate.md"}},
      {"history",
       {"It tells a step that stays from one noisy night, which takes at least 6 runs.",
        {{"Look through the nightly runs", "wisdom-bench history nightly/*"}},
        {exit_topic("1 if the model has become slower, 2 if the runs cannot be read, else 0.")},
        "history.md"}},
      {"merge",
       {"The result is one run, with its reports.",
        {{"Join two shards of a suite", "wisdom-bench merge shard-1 shard-2 --out results/all"}},
        {},
        "suites.md"}},
      {"report",
       {"It measures nothing.",
        {{"Print a run as Markdown", "wisdom-bench report results/after --format markdown"},
         {"Chart several runs over time", "wisdom-bench report nightly/* --out trend"}},
        {},
        "reports.md"}},
      {"export",
       {"These are for other tools to read.",
        {{"Write every sample as a row", "wisdom-bench export results/after --format csv --out samples.csv"}},
        {},
        "commands.md"}},
      {"doctor",
       {"It writes nothing and asks no server.",
        {{"See what runs in your own environment", "wisdom-bench doctor --python .venv/bin/python"}},
        {},
        "commands.md"}},
      {"setup",
       {"It makes an environment of about 7 GB in ~/.cache/wisdom-bench, which is used where python3 lacks a package. "
        "Models that run natively need none.",
        {{"Make it", "wisdom-bench setup"}},
        {},
        "python.md"}},
      {"completions",
       {"An install puts these scripts under share/bash-completion/completions and share/zsh/site-functions.",
        {{"Turn completion on in this bash", "source <(wisdom-bench completions bash)"},
         {"Or in this zsh, after compinit", "source <(wisdom-bench completions zsh)"}}}},
      {"help", {"COMMAND --help prints the same.", {{"See the flags that time a model", "wisdom-bench help run"}}}}};
}

}  // namespace

const HelpText& overview() {
  static const HelpText text{
      "wisdom-bench times how a model starts and answers, and whether that got slower.",
      {{"Time a model from the Hugging Face hub (or --model demo, with no download)",
        "wisdom-bench --model sentence-transformers/all-MiniLM-L6-v2"},
       {"Compare runtimes; each value of a comma list is one case",
        "wisdom-bench --model ./my-model --backend libtorch,onnxruntime"},
       {"Check that your changes are no slower than the branch main",
        "wisdom-bench ab --script model.py --base-ref main"}},
      {{"More",
        "\"wisdom-bench help COMMAND\" gives a command's examples and flags. Start with \"wisdom-bench help run\". "
        "--version lists the engines. The manual is docs/, in the source or under share/doc/wisdom-bench."}}};
  return text;
}

const HelpText& help_text_of(std::string_view command) {
  static const auto texts = [] {
    auto all = texts_of_measuring_commands();
    all.merge(texts_of_other_commands());
    return all;
  }();
  return texts.at(command);
}

}  // namespace wisdom::cli
