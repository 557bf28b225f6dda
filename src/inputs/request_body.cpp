#include "request_body.hpp"

#include "text_file.hpp"
#include "wisdom/core/digest.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::inputs {

void add_request_body(const Settings& settings, Workload& workload) {
  const fs::path path = *settings.body;
  const auto json =
      parse_typed_json(read_text_file(path, std::nullopt, kLongestTensorRowBytes).text, shown_name(path), Fault::input);
  const auto& body = workload.body.emplace(dump_json(json));
  const auto holds = [&](std::string_view place) { return body.find(place) != std::string::npos; };
  if (settings.api != settings::kJsonApi) {
    if (holds("{text}"))
      throw unusable(path, R"(its "{text}" would be sent as it is)", "Add --api json, or take it out.");
    if (json.is_object()) return;
    throw unusable(path, "it is no JSON object", "Give the keys to add to our request, or add --api json.");
  }
  if (holds("{pair}") != has_pairs(settings)) {
    throw unusable(path, has_pairs(settings) ? R"(it has no "{pair}")" : R"(it has "{pair}", and no pairs are given)",
                   R"(With --pairs or --text-pair, "{pair}" stands for the second text.)");
  }
  if (holds("{text}")) return;
  if (!workload.open) {
    throw unusable(path, R"(it has no "{text}", so every input would give the same request)",
                   R"(Write "{text}" where the input goes.)");
  }
  workload.inputs = {{.text = path.filename(), .digest = digest(std::array{body})}};
}

}  // namespace wisdom::inputs
