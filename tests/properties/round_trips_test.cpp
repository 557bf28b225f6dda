// What comes back is compared with the values that went in, since equal JSON would hide a field that is never written.
#include <algorithm>
#include <tuple>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <fmt/format.h>

#include "dice.hpp"
#include "support/scratch.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/metrics/saving.hpp"
#include "wisdom/protocol/lines.hpp"
#include "wisdom/record/file.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom {
namespace {

using namespace protocol;
using namespace wisdom::settings;
using test::Dice;

template <class Body>
Body sent(const Body& body, Dice& dice) {
  const auto line = to_line("any", body);
  const auto cut = dice.between<std::size_t>(0, line.size() - 1);
  LineBuffer lines;
  lines.append(line.substr(0, cut));
  REQUIRE_FALSE(lines.take());
  lines.append(line.substr(cut));
  return parse_json(lines.take().value(), "a message", Fault::input).get<Body>();
}

std::string typed_value(const Option& option, Dice& dice) {
  if (!std::empty(option.choices)) return std::string(dice.one_of(option.choices));
  if (option.most > 0) return std::to_string(dice.between(1, option.most));
  if (std::holds_alternative<bool Settings::*>(option.field)) return dice.toss() ? "true" : "false";
  if (std::holds_alternative<std::optional<Duration> Settings::*>(option.field))
    return fmt::format("{}ns", dice.time().count());
  return dice.text();
}

Settings some_settings(Dice& dice) {
  Settings settings{.model = "m"};
  for (const auto& option : options()) {
    if (dice.toss()) assign(settings, option.name, typed_value(option, dice));
  }
  return settings;
}

void check_same(const Settings& one, const Settings& other) {
  for (const auto& option : options()) {
    INFO(option.name);
    CHECK(std::visit([&](auto field) { return one.*field == other.*field; }, option.field));
  }
}

Answer some_answer(Dice& dice) {
  const auto labels = dice.few();
  const auto count = [&] { return dice.between(1, INT32_MAX); };
  protocol::Output output = protocol::Ranking{dice.texts(labels), dice.list(labels, [&] { return dice.share() / 3; })};
  if (const auto text = dice.maybe(dice.text())) output.set(protocol::Text{*text});
  output.set(protocol::Vector{dice.list(dice.few(), [&] { return static_cast<float>(dice.share() - 0.5); })});
  return {.token_ids = dice.list(dice.few(), count),
          .output = output,
          .cut_tokens = dice.maybe(count()),
          .text_tokens = dice.maybe(count()),
          .unknown_tokens = dice.maybe(count()),
          .output_tokens = dice.maybe(count()),
          .reference_rank = dice.maybe(count()),
          .note = dice.maybe(dice.text())};
}

auto values_of(const Answer& answer) {
  return std::tie(answer.token_ids, answer.output, answer.cut_tokens, answer.text_tokens, answer.unknown_tokens,
                  answer.output_tokens, answer.reference_rank, answer.note);
}

auto values_of(const record::Process& process) {
  return std::tie(process.stages, process.peak_rss_bytes, process.steps, process.resident_share, process.probe);
}

record::Case some_case(Dice& dice) {
  record::Case result{.id = dice.text(), .status = record::Status::ok, .settings = some_settings(dice)};
  result.warnings = dice.texts(dice.few());
  result.processes = dice.list(dice.between<std::size_t>(1, 8), [&] {
    return record::Process{.stages = {{dice.one_of(kStages), dice.time()}, {dice.one_of(kStages), dice.time()}},
                           .peak_rss_bytes = dice.maybe(dice.between<std::uint64_t>(1, std::uint64_t{1} << 60U)),
                           .steps = {{"prepare", {{dice.text(), dice.time()}}}},
                           .resident_share = dice.maybe(dice.share()),
                           .probe = dice.maybe(dice.time())};
  });
  const auto processes = result.processes.size();
  result.sentences = dice.list(dice.few(1), [&] {
    return record::Sentence{.text = dice.text(),
                            .pair = dice.maybe(dice.text()),
                            .answer = some_answer(dice),
                            .samples = dice.list(processes, [&] { return dice.times(dice.few(1)); }),
                            .parts = {{"forward", dice.times(processes)}}};
  });
  return result;
}

}  // namespace

TEST_CASE("any settings reach a worker as they were typed", "[properties]") {
  Dice dice(GENERATE(range(0U, 50U)));
  const LoadRequest request{some_settings(dice), {.weights = dice.maybe(dice.text())}, dice.texts(dice.few())};
  const auto received = sent(request, dice);
  check_same(received.settings, request.settings);
  CHECK(received.paths.weights == request.paths.weights);
  CHECK(received.candidates == request.candidates);
}

TEST_CASE("any input reaches a worker unchanged", "[properties]") {
  Dice dice(GENERATE(range(0U, 100U)));
  Tensor tensor{static_cast<Dtype>(dice.between(0, static_cast<int>(Dtype::float64))),
                dice.list(dice.few(), [&] { return dice.between<std::int64_t>(0, 3); })};
  tensor.bytes = dice.list(*count_elements(tensor.shape) * element_bytes(tensor.dtype),
                           [&] { return static_cast<std::byte>(dice.between(0, 255)); });
  const Input input{dice.text(), dice.maybe(dice.between(1, 512)), std::make_shared<Tensors>(Tensors{{"x", tensor}}),
                    dice.maybe(dice.text()), dice.maybe(dice.text())};
  const auto received = sent(InferRequest{.batches = {{input}}}, dice).batches.at(0).at(0);
  CHECK(std::tie(received.text, received.tokens, received.pair, received.reference) ==
        std::tie(input.text, input.tokens, input.pair, input.reference));
  const auto& x = received.tensors->at("x");
  CHECK(std::tie(x.dtype, x.shape, x.bytes) == std::tie(tensor.dtype, tensor.shape, tensor.bytes));
}

TEST_CASE("any answer and samples reach the front end unchanged", "[properties]") {
  Dice dice(GENERATE(range(0U, 100U)));
  const auto answer = some_answer(dice);
  CHECK(values_of(sent(answer, dice)) == values_of(answer));
  const auto calls = dice.few();
  const Samples samples{dice.times(calls), {{dice.text(), dice.times(calls)}}};
  const auto received = sent(samples, dice);
  CHECK(std::tie(received.whole, received.parts) == std::tie(samples.whole, samples.parts));
}

TEST_CASE("any case reads back from its record with every sample and text", "[properties]") {
  Dice dice(GENERATE(range(0U, 30U)));
  const test::Scratch folder;
  const auto written = some_case(dice);
  std::string text;
  metrics::stream_run(record::Run{.cases = {written}}, [&](std::string_view piece) { text += piece; });
  const auto read = record::read_run(folder.write("run.json", text)).cases.at(0);
  CHECK(std::tie(read.id, read.warnings) == std::tie(written.id, written.warnings));
  check_same(read.settings, written.settings);
  CHECK(std::ranges::equal(read.processes, written.processes,
                           [](const auto& one, const auto& other) { return values_of(one) == values_of(other); }));
  CHECK(std::ranges::equal(read.sentences, written.sentences, [](const auto& one, const auto& other) {
    return same_input(one, other) && one.samples == other.samples && one.parts == other.parts &&
           values_of(one.answer) == values_of(other.answer);
  }));
}

}  // namespace wisdom
