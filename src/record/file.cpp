#include "wisdom/record/file.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fnmatch.h>

#include "wisdom/core/encoding.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/threads.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/record/credentials.hpp"
#include "wisdom/record/json.hpp"

namespace wisdom::record {
namespace {

constexpr std::size_t kLargestRecordBytes = std::size_t{4} << 30U;

/// A record's text with its cases cut out, to be parsed one by one: as JSON values they take several times their room.
struct Pieces {
  std::string rest;  ///< With `{}` for each case.
  std::vector<std::string_view> cases;
};

/// It only matches brackets, and judges nothing. The parser's SAX events could cut the cases out too, but on one
/// thread.
Pieces cut_out_cases(std::string_view text) {
  Pieces pieces;
  std::string_view key;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      const auto quote = at++;
      while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
      if (depth == 1) key = text.substr(quote, at + 1 - quote);
    }
    if (letter == '[' || letter == '{') ++depth;
    const bool at_case = depth == 3 && key == "\"cases\"";
    if (at_case && letter == '{') {
      pieces.rest += text.substr(start, at - start);
      start = at;
    }
    if (at_case && letter == '}') {
      pieces.cases.push_back(text.substr(start, at + 1 - start));
      pieces.rest += "{}";
      start = at + 1;
    }
    if (letter == ']' || letter == '}') --depth;
  }
  pieces.rest += text.substr(start);
  return pieces;
}

const std::string& id_of(const Case& result) { return result.id; }
const std::string& id_of(const CapacityCase& entry) { return entry.result.id; }

template <class Entry>
std::vector<Entry> read_cases(const std::vector<std::string_view>& texts,
                              const std::function<Json(std::string_view)>& parse) {
  std::vector<Entry> cases(texts.size());
  in_parallel(texts.size(), [&](std::size_t at) {
    const auto json = parse(texts[at]);
    try {
      json.get_to(cases[at]);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      throw std::invalid_argument(fmt::format("case {}: {}", at + 1, describe(error)));
    }
  });
  std::set<std::string_view> ids;
  for (const auto& result : cases) {
    if (!ids.insert(id_of(result)).second)
      throw std::invalid_argument(
          fmt::format("case {}: an earlier case has its id, {}", ids.size() + 1, id_of(result)));
  }
  return cases;
}

/// `kind` is the key that marks a record as other than a plain run's, with its comma.
void stream_record(std::string_view kind, const Origin& origin, const auto& cases, const auto& annotate,
                   const TextSink& write) {
  write(fmt::format(R"({{"format":{},{}"origin":{},"cases":[)", kFormat, kind, without_credentials(dump_json(origin))));
  for (std::string_view separator = "\n"; const auto& result : cases) {
    write(std::exchange(separator, ",\n"));
    Json json = result;
    annotate(result, json);
    write(without_credentials(dump_json(json)));
  }
  write("\n]}\n");
}

std::variant<Run, CapacityRun> read_record(const fs::path& path, Partial partial) {
  const auto file = fs::is_directory(path) ? path / kFileName : path;
  const auto refusal = [&](std::string_view cause, std::string_view advice) {
    return Error(Fault::input, fmt::format("cannot read the record {}", file.string()), cause, advice);
  };
  if (const auto folder = file.has_parent_path() ? file.parent_path() : ".";
      partial == Partial::refused && file.filename() == kFileName && is_unfinished(folder)) {
    throw refusal(
        fmt::format("the run in {} is under way or was killed, so that file is absent or out of date", folder.string()),
        fmt::format("Finish a suite with --resume, or keep the cases that ended: wisdom-bench merge {0} --out {0}",
                    shell_word(folder.string())));
  }
  const auto text = decode_text(read_file(file, Fault::input, kLargestRecordBytes)).text;
  const auto parse = [&](std::string_view part) {
    try {
      return parse_json(part, file.string(), Fault::input);
    } catch (const Error&) {
      std::ignore = parse_json(text, file.string(), Fault::input);  // It throws, with the place in the whole file.
      throw;
    }
  };
  const auto pieces = cut_out_cases(text);
  auto json = parse(pieces.rest);
  if (!json.contains("format") || !json["format"].is_number_integer() || json["format"] < 1) {
    throw refusal("it is JSON, but not a record of wisdom-bench", "Name a run.json, or the folder that holds one.");
  }
  if (json["format"] > kFormat) {
    throw refusal(
        fmt::format("it is in format {}, and this version reads up to {}", dump_json(json["format"]), kFormat),
        "Upgrade wisdom-bench.");
  }
  try {
    if (json["cases"] != Json(std::vector(pieces.cases.size(), Json::object())))
      throw std::invalid_argument("it has no list of cases");
    Origin origin;
    get_if_present(json, "origin", origin);
    if (json["kind"] == "capacity" && !pieces.cases.empty())
      return CapacityRun{std::move(origin), read_cases<CapacityCase>(pieces.cases, parse)};
    Run run{std::move(origin), read_cases<Case>(pieces.cases, parse)};
    if (run.cases.empty() && (!run.origin.shard || partial == Partial::refused))
      throw std::invalid_argument("it holds no case");
    return run;
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw refusal(describe(error), "Use the file as wisdom-bench wrote it, or measure again.");
  }
}

}  // namespace

bool is_unfinished(const fs::path& folder) {
  std::error_code absent;
  return !fs::is_symlink(folder / kCasesFolder, absent) &&
         std::ranges::any_of(fs::directory_iterator(folder / kCasesFolder, absent), [](const auto& entry) {
           const auto name = entry.path().filename();
           return name == kUnfinishedMark || fnmatch(kCasePattern, name.c_str(), 0) == 0;
         });
}

void serialize(const Run& run, void (*annotate)(const Case&, Json&), const TextSink& write) {
  stream_record("", run.origin, run.cases, annotate, write);
}

void serialize(const CapacityRun& run, void (*annotate)(const CapacityCase&, Json&), const TextSink& write) {
  stream_record(R"("kind":"capacity",)", run.origin, run.cases, annotate, write);
}

Case as_stored(const Case& result) {
  return parse_json(without_credentials(dump_json(result)), result.id, Fault::input).get<Case>();
}

Run read_run(const fs::path& path, Partial partial) {
  auto either = read_record(path, partial);
  if (auto* run = std::get_if<Run>(&either)) return std::move(*run);
  throw Error(Fault::input, fmt::format("cannot use the record {}", path.string()),
              "it is that of a capacity test, which cannot be compared, merged, resumed or exported",
              "Give it alone to `wisdom-bench report`, whose --format csv prints its trials.");
}

std::variant<Run, CapacityRun> read_either(const fs::path& path, Partial partial) { return read_record(path, partial); }

}  // namespace wisdom::record
