#include "wisdom/record/file.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include <fmt/format.h>

#include "wisdom/record/json.hpp"

namespace wisdom::record {
namespace {

constexpr std::size_t kLargestRecordBytes = std::size_t{4} << 30U;

/// Frees each case's JSON on the way, which takes several times the room of its type.
std::vector<Case> take_cases(Json& array) {
  std::vector<Case> cases;
  std::set<std::string> ids;
  for (auto& json : array) {
    const auto number = cases.size() + 1;
    try {
      const auto& result = cases.emplace_back(std::exchange(json, nullptr).get<Case>());
      if (!ids.insert(result.id).second) throw std::invalid_argument("an earlier case has its id, " + result.id);
    } catch (const std::exception& error) {
      throw std::invalid_argument(fmt::format("case {}: {}", number, describe(error)));
    }
  }
  return cases;
}

}  // namespace

RunWriter::RunWriter(const Origin& origin, std::function<void(std::string_view)> write) : write_(std::move(write)) {
  write_(fmt::format(R"({{"format":{},"origin":{},"cases":[)", kFormat, without_credentials(dump_json(origin))));
}

void RunWriter::add(const Case& result) {
  write_(std::exchange(separator_, ",\n"));
  write_(without_credentials(dump_json(result)));
}

void RunWriter::finish() { write_("\n]}\n"); }

void write_run(const Run& run, const fs::path& file) {
  PendingFile pending(file);
  RunWriter writer(run.origin, [&](std::string_view text) { pending.append(text); });
  for (const auto& result : run.cases) writer.add(result);
  writer.finish();
  pending.commit();
}

Run read_run(const fs::path& path, EmptyShard empty_shard) {
  const auto file = fs::is_directory(path) ? path / kFileName : path;
  const auto refusal = [&](std::string_view cause, std::string_view advice) {
    return Error(Fault::input, fmt::format("cannot read the record {}", file.string()), cause, advice);
  };
  auto json = parse_json(read_file(file, Fault::input, kLargestRecordBytes), file.string(), Fault::input);
  if (!json.contains("format") || !json["format"].is_number_integer() || json["format"] < 1) {
    throw refusal("it is JSON, but not a record of wisdom-bench", "Name a run.json, or the folder that holds one.");
  }
  if (json["format"] > kFormat) {
    throw refusal(fmt::format("it is in format {}, and this version reads up to {}", json["format"].dump(), kFormat),
                  "Upgrade wisdom-bench.");
  }
  try {
    if (!json["cases"].is_array()) throw std::invalid_argument("it has no list of cases");
    Run run{.cases = take_cases(json["cases"])};
    get_if_present(json, "origin", run.origin);
    if (run.cases.empty() && (!run.origin.shard || empty_shard == EmptyShard::refused))
      throw std::invalid_argument("it holds no case");
    return run;
  } catch (const std::exception& error) {
    throw refusal(describe(error), "Use the file as wisdom-bench wrote it, or measure again.");
  }
}

std::string without_credentials(std::string text) {
  constexpr std::string_view kHidden = "[token]";
  constexpr std::size_t kShortestSecret = 12;
  constexpr std::ptrdiff_t kShortestHubToken = 33;
  for (const char* name : {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}) {
    const char* value = std::getenv(name);
    const std::string_view token = value != nullptr ? value : "";
    if (token.size() < kShortestSecret) continue;
    for (auto at = text.find(token); at != std::string::npos; at = text.find(token, at)) {
      text.replace(at, token.size(), kHidden);
    }
  }
  for (auto at = text.find("hf_"); at != std::string::npos; at = text.find("hf_", at + 1)) {
    const auto start = text.begin() + static_cast<std::ptrdiff_t>(at);
    const auto end = std::find_if_not(start + 3, text.end(), [](unsigned char c) { return std::isalnum(c) != 0; });
    if (end - start >= kShortestHubToken) text.replace(start, end, kHidden);
  }
  return text;
}

}  // namespace wisdom::record
