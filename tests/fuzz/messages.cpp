// An input is what one side sends the other: JSON lines.
#include "wisdom/protocol/messages.hpp"

#include <tuple>

#include "harness.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/protocol/answer.hpp"
#include "wisdom/protocol/lines.hpp"
#include "wisdom/protocol/profile.hpp"
#include "wisdom/protocol/stage.hpp"
#include "wisdom/settings/options.hpp"

namespace wisdom::fuzz {
namespace {

using namespace protocol;
using namespace wisdom::settings;

std::vector<std::string> protocol_seeds() {
  const std::string samples = R"({"type":"samples","samples_ns":[90],"elapsed_ns":95})"
                              "\n";
  std::string many_samples;
  for (int count = 0; count < 10; ++count) many_samples += samples;
  // Each raw string is on one line, as its message must be.
  // clang-format off
  std::vector<std::string> seeds{
      R"({"type":"hello","protocol":1,"engine":{"name":"mine","versions":{"torch":"2"}}})",
      (R"({"type":"load","settings":{"model":"m","threads":2,"batch":1,"idle":500,"memory-limit":"4GB",)"
      R"("backend":"onnxruntime","shape":["x=1x3"],"text":["a"],"profile":true},"paths":{"folder":"/m"},)"
      R"("candidates":["a"]})"),
      R"({"type":"load","settings":{"worker":"w","pairs":"p","max-new-tokens":9,"min-new-tokens":2},"paths":{}})",
      R"({"type":"stage_done","stage":"checkpoint","ns":61000000})",
      R"({"type":"done","model":{"task":"t","parameters":9,"candidates":2,"warm_up_passes":2,"notes":["n"]}})",
      R"({"type":"infer","passes":1,"answers":true,"batches":[[{"text":"a","pair":"b","tokens":4,"reference":"r"}]]})",
      (R"({"type":"infer","passes":2,"batches":[[{"text":"a","tensors":)"
      R"({"x":{"dtype":"float32","shape":[1,2],"data":"AACAPwAAIMA=","image":false}}}]]})"),
      (R"({"type":"answer","token_ids":[1,2],"cut_tokens":1,"text_tokens":2,"unknown_tokens":0,"output_tokens":3,)"
      R"("reference_rank":1,"note":"n","output":{"text":"t","labels":["l"],"scores":[0.5],"token_labels":["a","b"],)"
      R"("token_scores":[1,0],"vector":"AACAPwAAIMA="}})"),
      (R"({"type":"samples","samples_ns":[90,80],"parts_ns":{"forward":[70,60]},"steps":[3,1],)"
      R"("generation_ns":{"first_token":[10,20],"last_token":[50,20]}})"),
      R"({"type":"spans","spans":[{"name":"MatMul","start_ns":81234,"ns":41},{"name":"Add","ns":5,"count":2}]})",
      R"({"type":"costs","stage":"config","usage":{"cpu_ns":9,"minor_faults":52,"rss_gained_bytes":-4}})"};
  // clang-format on
  for (auto& seed : seeds) seed += '\n';
  seeds.push_back(many_samples);
  return seeds;
}

/// Both sides turn any exception from reading a message into the case's failure.
auto reading(const auto& read) {
  try {
    return read();
  } catch (const std::exception& error) {
    throw Error(Fault::input, "a message is refused", error.what());
  }
}

/// Also makes sure that it can be sent on, or kept in a record.
template <class Body>
Body read_body(const Json& json) {
  auto body = reading([&] { return json.get<Body>(); });
  const Json written = body;
  require(Json(Json::parse(dump_json(written)).get<Body>()) == written, "a message reads back as it was written");
  return body;
}

void use_settings(const Settings& settings) {
  check(settings);
  require(case_id(settings).starts_with(subject(settings)), "an id starts with its subject");
  std::ignore = parse_shapes(settings.shape);
}

void use_message(const Json& message, Samples& samples) {
  const auto type = reading([&] { return message.at("type").get<std::string>(); });
  const auto member = [&](const char* key) { return reading([&] { return message.at(key); }); };
  if (type == "hello") read_body<EngineInfo>(member("engine"));
  if (type == "load") use_settings(read_body<LoadRequest>(message).settings);
  if (type == "done") read_body<ModelInfo>(member("model"));
  if (type == "infer") read_body<InferRequest>(message);
  if (type == "answer") read_body<Answer>(message);
  if (type == "spans") read_body<std::vector<Span>>(member("spans"));
  if (type == "costs") read_body<Usage>(member("usage"));
  if (type == "stage_done") {
    reading([&] { return stage_named(message.at("stage").get<std::string>()); });
    read_body<Duration>(member("ns"));
  }
  if (type == "samples") {
    reading([&, later = read_body<Samples>(message)] { samples.append(later); });
    const auto joined = Json(samples).get<Samples>();
    require(joined.whole == samples.whole, "joined samples are as sound as their parts");
  }
}

void use_messages(std::string_view input, const fs::path& /*folder*/) {
  constexpr std::size_t kBlockBytes = 61;
  LineBuffer lines;
  Samples samples;
  for (std::size_t at = 0; at < input.size(); at += kBlockBytes) {
    lines.append(input.substr(at, kBlockBytes));
    while (const auto line = lines.take()) use_message(parse_json(*line, "a message", Fault::input), samples);
  }
}

}  // namespace

const Harness kProtocol{protocol_seeds, use_messages};

}  // namespace wisdom::fuzz
