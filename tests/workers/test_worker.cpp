// A worker that takes known times and fails on request. Each argument is ACTION=STEP or ACTION=STEP:NUMBER.
//
// STEP is startup, a load stage, first_inference, tokenize, forward, decode, or inference, which is every forward
// pass after the first. The step `profiled` is the end of the profiled process's load.
//
//   sleep   for NUMBER milliseconds        crash   by a segmentation fault     hang    for ever
//   spin    for NUMBER milliseconds        exit    with the code NUMBER        throw   an error
//   hold    NUMBER megabytes               flood   the log with NUMBER lines   refuse  as unsupported
//   starve  as if memory had run out       kill    itself with SIGKILL         unstaged=load:NUMBER sleeps in no stage
//   say     NUMBER in the file calls.txt                              work    NUMBER times the same
//   stall   for NUMBER milliseconds, every 20th time
//
// With generate=decoder:NUMBER it generates, in a step for each, the first NUMBER words of its input; with
// generate=encoder:NUMBER it has an encoder too. That adds the STEPs encoder, first_token and later_token.
//
// An input "crash", "hang" or "nan" does that when its turn comes. The answer to any other is its text.

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>

#include "wisdom/worker/engine.hpp"

using namespace wisdom;

namespace {

struct Order {
  std::string action, step;
  double number = 0;
};

std::vector<Order> orders;
std::vector<std::vector<char>> held;

void sweep_memory() {
  static std::vector<char> block(8'000'000);
  std::memset(block.data(), block.back() + 1, block.size());
}

void obey(const Order& order) {
  const auto& [action, step, number] = order;
  const std::chrono::duration<double, std::milli> time(number);
  if (action == "crash" || action == "hang") fmt::print(stderr, "process {} is about to {}\n", getpid(), action);
  if (action == "sleep" || action == "unstaged") std::this_thread::sleep_for(time);
  if (static int calls = 0; action == "stall" && ++calls % 20 == 0) std::this_thread::sleep_for(time);
  if (action == "spin") {
    for (const auto start = Clock::now(); Clock::now() - start < time;) {
    }
  }
  for (int sweep = 0; action == "work" && sweep < number; ++sweep) sweep_memory();
  if (action == "say") std::ofstream("calls.txt", std::ios::app) << number;
  if (action == "hold") held.emplace_back(static_cast<std::size_t>(number * 1e6), 1);
  for (int line = 0; action == "flood" && line < number; ++line) fmt::print(stderr, "line {} of a flood\n", line);
  if (action == "crash") std::raise(SIGSEGV);
  if (action == "kill") std::raise(SIGKILL);
  if (action == "exit") std::_Exit(static_cast<int>(number));
  if (action == "throw") throw std::runtime_error("thrown in " + step);
  if (action == "refuse") throw Error(Fault::unsupported, "refused in " + step, "");
  if (action == "starve") throw std::bad_alloc();
  if (action == "hang") pause();
}

void reach(std::string_view step) {
  for (const auto& order : orders) {
    if (order.step == step) obey(order);
  }
}

class TestModel : public worker::Model {
 public:
  protocol::ModelInfo info() const override { return {.task = "test"}; }

  void tokenize(const protocol::Batch& batch) override {
    batch_ = batch;
    reach("tokenize");
  }

  void forward() override {
    for (const auto& input : batch_) {
      if (input.text == "crash" || input.text == "hang") obey({input.text});
    }
    reach(std::exchange(first_, false) ? "first_inference" : "inference");
    reach("forward");
  }

  void decode() override { reach("decode"); }

  std::vector<protocol::Answer> answers() const override {
    std::vector<protocol::Answer> answers;
    for (const auto& input : batch_) {
      answers.push_back({.token_ids = {input.text.begin(), input.text.end()},
                         .output = protocol::Ranking{{input.text}, {input.text == "nan" ? std::nan("") : 1.0}}});
      if (input.tokens) answers.back().token_ids.resize(static_cast<std::size_t>(*input.tokens));
    }
    return answers;
  }

 private:
  protocol::Batch batch_;
  bool first_ = true;
};

class GeneratingModel final : public worker::Model {
 public:
  explicit GeneratingModel(Order order) : order_(std::move(order)) {}

  protocol::ModelInfo info() const override { return {.task = "translation"}; }

  void tokenize(const protocol::Batch& batch) override {
    outputs_.clear();
    for (const auto& input : batch) {
      std::istringstream text(input.text);
      auto& words =
          outputs_.emplace_back(std::istream_iterator<std::string>(text), std::istream_iterator<std::string>());
      words.resize(std::min(words.size(), static_cast<std::size_t>(order_.number)));
    }
    reach("tokenize");
  }

  void forward() override {
    generation_ = {.steps = 1};
    if (order_.step == "encoder") {
      reach("encoder");
      generation_.encoded = Clock::now();
    }
    reach("first_token");
    generation_.first_token = Clock::now();
    for (const auto& words : outputs_) {
      for (; generation_.steps < std::ssize(words); ++generation_.steps) reach("later_token");
    }
  }

  std::optional<worker::Generation> generation() const override { return generation_; }

  std::vector<protocol::Answer> answers() const override {
    std::vector<protocol::Answer> answers;
    answers.reserve(outputs_.size());
    for (const auto& words : outputs_) {
      answers.push_back({.output = protocol::Text{fmt::format("{}", fmt::join(words, " "))},
                         .output_tokens = static_cast<int>(words.size())});
    }
    return answers;
  }

 private:
  Order order_;
  std::vector<std::vector<std::string>> outputs_;
  worker::Generation generation_;
};

std::unique_ptr<worker::Model> load(const protocol::LoadRequest& /*request*/, const worker::TimeStage& time_stage) {
  using enum protocol::Stage;
  for (const auto stage : {config, tokenizer, checkpoint, prepare}) time_stage(stage, [&] { reach(name_of(stage)); });
  if (worker::is_profiled()) reach("profiled");
  reach("load");
  const auto generates = std::ranges::find(orders, "generate", &Order::action);
  if (generates != orders.end()) return std::make_unique<GeneratingModel>(*generates);
  return std::make_unique<TestModel>();
}

}  // namespace

int main(int count, char** words) try {
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  for (const std::string word : std::span(words + 1, words + count)) {
    const auto equals = word.find('=');
    const auto colon = word.find(':');
    orders.push_back({word.substr(0, equals), word.substr(equals + 1, colon - equals - 1),
                      colon == std::string::npos ? 0 : std::stod(word.substr(colon + 1))});
  }
  reach("startup");
  return worker::serve({{"test"}, load});
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
