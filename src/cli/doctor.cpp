#include <algorithm>
#include <cstdint>

#include <fmt/format.h>
#include <unistd.h>

#include "command.hpp"
#include "console.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/units.hpp"
#include "wisdom/hub/access.hpp"
#include "wisdom/runner/readiness.hpp"
#include "wisdom/system/noise.hpp"

namespace wisdom::cli {
namespace {

using report::Tone;

struct Cache {
  std::string name;
  fs::path folder;
  bool writable = false;
  std::optional<std::uint64_t> free_bytes;
  std::string advice;
};

/// A folder that isn't there yet is judged by the one in which it would be made.
Cache check_cache(const std::string& name, const fs::path& folder, std::string_view variable) {
  Cache cache{name, fs::absolute(folder)};
  std::error_code error;
  auto nearest = cache.folder;
  while (!fs::exists(nearest, error) && nearest.has_relative_path()) nearest = nearest.parent_path();
  cache.writable = fs::is_directory(nearest, error) && access(nearest.c_str(), W_OK | X_OK) == 0;
  if (const auto space = fs::space(nearest, error); !error) cache.free_bytes = space.available;
  if (!cache.writable) cache.advice = fmt::format("Set {} to a folder that you can write to.", variable);
  return cache;
}

struct Checkup {
  std::vector<system::NoiseSource> noise;  ///< First, so that our own workers are no part of the load.
  std::vector<runner::BackendState> backends;
  hub::Access hub;
  std::vector<Cache> caches;
};

Json as_json(const Checkup& checkup) {
  Json json{{"version", WISDOM_VERSION}};
  for (const auto& backend : checkup.backends) {
    auto& entry = json["backends"][backend.name] = {{"ready", !backend.problem}, {"versions", backend.versions}};
    put_if_present(entry, "problem", backend.problem);
  }
  for (const auto& cache : checkup.caches) {
    auto& entry = json["caches"][cache.name] = {{"folder", cache.folder.string()}, {"writable", cache.writable}};
    put_if_present(entry, "free_bytes", cache.free_bytes);
    if (!cache.advice.empty()) entry["advice"] = cache.advice;
  }
  json["hub"] = {{"has_token", checkup.hub.has_token}, {"offline", checkup.hub.offline}};
  put_if_present(json["hub"], "endpoint", checkup.hub.endpoint);
  for (const auto& source : checkup.noise) {
    auto& entry = json["noise"][source.name] = {{"state", source.state}};
    put_if_present(entry, "noisy", source.noisy);
    if (!source.advice.empty()) entry["advice"] = source.advice;
  }
  return json;
}

/// A table, and below it what to do about each row that needs it.
class Section {
 public:
  explicit Section(const std::string& title) : table_{.columns = {{title}, {""}}} {}

  void add(std::string name, const std::string& state, const std::string& advice) {
    std::ranges::replace(name, '_', ' ');
    table_.add_row({{name}, {state}}, advice.empty() ? Tone::plain : Tone::warning);
    if (!advice.empty()) advice_ += fmt::format("{}{}: {}", advice_.empty() ? "" : "\n", name, advice);
  }

  void append_to(report::Document& document) const {
    document.emplace_back(table_);
    if (!advice_.empty()) document.emplace_back(report::Paragraph{advice_});
  }

 private:
  report::Table table_;
  std::string advice_;
};

report::Document as_document(const Checkup& checkup) {
  Section backends("Back ends");
  for (const auto& backend : checkup.backends) {
    std::string state = backend.problem ? "missing" : "ready";
    for (const auto& [library, version] : backend.versions) {
      if (library != "compiler") state += fmt::format(" · {} {}", library, version);
    }
    backends.add(backend.name, state, backend.problem.value_or(""));
  }
  Section caches("Caches");
  for (const auto& cache : checkup.caches) {
    auto state = fmt::format("{} · {}", cache.folder.string(), cache.writable ? "writable" : "not writable");
    if (cache.free_bytes) state += fmt::format(" · {} free", format_bytes(*cache.free_bytes));
    caches.add(cache.name, state, cache.advice);
  }
  caches.add(
      "hub",
      fmt::format("{} · {}{}", checkup.hub.endpoint.value_or("malformed address"),
                  checkup.hub.has_token ? "a token is set" : "no token", checkup.hub.offline ? " · offline" : ""),
      checkup.hub.endpoint ? "" : "Mend HF_ENDPOINT, or unset it.");
  Section noise("Noise");
  for (const auto& source : checkup.noise) noise.add(source.name, source.state, source.advice);

  report::Document document{report::Heading{"wisdom-bench " WISDOM_VERSION}};
  for (const auto* section : {&backends, &caches, &noise}) section->append_to(document);
  return document;
}

Exit doctor(const Arguments& arguments) {
  Checkup checkup{system::noise_sources(), runner::check_backends(arguments.one("--python")), hub::read_access()};
  checkup.caches = {check_cache("models", checkup.hub.cache, "HF_HUB_CACHE"),
                    check_cache("own", user_cache_folder() / "wisdom-bench", "XDG_CACHE_HOME")};
  if (arguments.has("--json")) {
    print(dump_json(as_json(checkup), 2) + '\n');
  } else {
    show(as_document(checkup));
  }
  return Exit::ok;
}

}  // namespace

Command doctor_command() {
  return {"doctor",
          "List the runtimes, caches and sources of noise on this machine",
          {{"--python", "PROGRAM", "The Python to check (default: python3, else the one that setup made)"},
           {"--json", "", "Print the same as JSON"}},
          doctor};
}

}  // namespace wisdom::cli
