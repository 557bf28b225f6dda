#pragma once

#include <fstream>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fmt/format.h>

#include "support/program.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/system/subprocess.hpp"

/// wisdom-bench against tests/workers/test_server.cpp. A wait can only be longer than the server was told, so a bound
/// below is tight. One above is only so tight that the nearest wrong figure fails it.
namespace wisdom::test {

using Catch::Matchers::ContainsSubstring;
using Words = std::vector<std::string>;

inline std::string serving(std::string_view orders) {
  return fmt::format("'{}' port={{port}} {}", test_server_program(), orders);
}

inline Words joined(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Of a figure in a summary, in milliseconds.
inline double ms_at(const Json& result, const std::string& path) {
  return result.at(Json::json_pointer("/summary/" + path + "/median")).get<double>() / 1e6;
}

inline bool within(double value, double least, double most) {
  UNSCOPED_INFO(value << " should lie between " << least << " and " << most);
  return value >= least && value <= most;
}

inline std::string warnings_of(const Json& result) { return result.at("summary").at("warnings").dump(); }
inline std::string notes_of(const Json& result) { return result.at("model").value("notes", Json()).dump(); }

struct Bench {
  /// Gives the first case of what `run` printed. Without flags of their own, it is brief.
  Json measure(Words words, int code = 0) {
    for (const auto& [flag, value] : {std::pair{"--processes", "1"}, {"--repeats", "3"}, {"--text", "one two"}}) {
      const bool has_inputs = std::string(flag) == "--text" && std::ranges::count(words, "--sentences") > 0;
      if (std::ranges::count(words, flag) == 0 && !has_inputs) words.insert(words.end(), {flag, value});
    }
    fs::remove_all(folder / "out");
    last = run_program(folder, joined(std::move(words), {"--json", "--out", "out"}));
    INFO(last.err);
    REQUIRE(last.code == code);
    return Json::parse(last.out).at("cases").at(0);
  }

  /// The requests to that path, of a server with the order "journal=journal".
  [[nodiscard]] std::vector<Json> requests(const std::string& path, const std::string& journal = "journal") const {
    std::vector<Json> found;
    std::ifstream lines(folder / journal);
    for (std::string line; getline(lines, line);) {
      if (auto request = Json::parse(line); request["path"] == path) found.push_back(std::move(request));
    }
    return found;
  }

  /// Those of each server with the order "pid_file=pids".
  [[nodiscard]] std::vector<pid_t> pids() const {
    std::ifstream numbers(folder / "pids");
    return {std::istream_iterator<pid_t>(numbers), {}};
  }

  Scratch folder;
  Outcome last;
};

/// A server that wisdom-bench didn't start.
class Running {
 public:
  explicit Running(const Words& orders)
      : process_({joined({test_server_program(), "port_file=" + (folder_ / "port").string()}, orders)}) {
    eventually([&] { return fs::exists(folder_ / "port"); });
  }

  [[nodiscard]] std::string port() const { return read_file(folder_ / "port", Fault::input); }
  [[nodiscard]] std::string url() const { return "http://127.0.0.1:" + port(); }

 private:
  Scratch folder_;
  system::Subprocess process_;
};

}  // namespace wisdom::test
