#include <fstream>
#include <map>
#include <set>

#include <catch2/catch_test_macros.hpp>

#include "wisdom/core/files.hpp"

using namespace wisdom;

namespace {

/// The table of docs/architecture.md. A module may also use `core`, and whatever these use.
const std::map<std::string, std::set<std::string>> uses{
    {"core", {}},
    {"stats", {}},
    {"settings", {}},
    {"protocol", {"settings"}},
    {"record", {"protocol", "stats"}},
    {"metrics", {"record"}},
    {"graph", {}},
    {"hub", {"graph"}},
    {"inputs", {"protocol", "graph"}},
    {"system", {"record"}},
    {"backends", {"hub", "inputs", "system"}},
    {"quality", {"backends", "metrics"}},
    {"runner", {"quality"}},
    {"compare", {"quality"}},
    {"suite", {"paired"}},
    {"paired", {"runner", "compare"}},
    {"capacity", {"runner"}},
    {"analysis", {"compare"}},
    {"report", {"analysis"}},
    {"bisect", {"paired"}},
    {"tune", {"paired"}},
    {"cli", {"suite", "bisect", "tune", "capacity", "report"}},
    {"text", {}},
    {"checkpoint", {}},
    {"worker", {"protocol"}},
    {"engines", {"worker", "text", "checkpoint", "graph"}},
};

bool may_use(const std::string& module, const std::string& other) {
  if (other == module || other == "core") return true;
  for (const auto& used : uses.at(module)) {
    if (may_use(used, other)) return true;
  }
  return false;
}

}  // namespace

TEST_CASE("no include breaks the table of modules, and LibTorch stays in its engine", "[architecture]") {
  int includes = 0;
  for (const fs::path root : {"src", "include/wisdom"}) {
    for (const auto& entry : fs::recursive_directory_iterator(root)) {
      const auto file = entry.path().lexically_relative(root);
      if (file.extension() != ".cpp" && file.extension() != ".hpp") continue;
      std::ifstream stream(entry.path());
      for (std::string line; getline(stream, line);) {
        if (!line.starts_with("#include ")) continue;
        const fs::path header = line.substr(std::string("#include <").size());
        INFO(entry.path().string() + ": " + line);
        const auto top = *header.begin();
        if (top == "torch" || top == "ATen" || top == "c10") CHECK(file.string().starts_with("engines/libtorch/"));
        for (const std::string engine : {"engines/libtorch/", "engines/onnxruntime/"}) {
          if (header.string().starts_with("wisdom/" + engine)) CHECK(file.string().starts_with(engine));
        }
        CHECK(top != "..");
        if (top != "wisdom") continue;
        CHECK(may_use(*file.begin(), *std::next(header.begin())));
        ++includes;
      }
    }
  }
  CHECK(includes > 0);
}
