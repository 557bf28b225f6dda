#include "wisdom/protocol/profile.hpp"

#include <array>
#include <ctime>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <unistd.h>

#include "wisdom/core/integer_json.hpp"

namespace wisdom::protocol {
namespace {

constexpr std::array kCounters{
    std::pair{"cpu_ns", &Usage::cpu_ns},
    std::pair{"read_bytes", &Usage::read_bytes},
    std::pair{"disk_bytes", &Usage::disk_bytes},
    std::pair{"minor_faults", &Usage::minor_faults},
    std::pair{"major_faults", &Usage::major_faults},
    std::pair{"rss_gained_bytes", &Usage::rss_gained_bytes},
};

/// Counted from 0.
std::optional<std::int64_t> word_as_number(const std::string& text, int place) {
  std::istringstream words(text);
  for (std::string skipped; place > 0; --place) words >> skipped;
  std::int64_t number = 0;
  return words >> number ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> cpu_ns(int pid) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) return std::nullopt;
  return (std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec)).count();
}

}  // namespace

void Usage::add(const Usage& before, const Usage& after) {
  for (const auto& [name, counter] : kCounters) {
    const auto& from = before.*counter;
    const auto& to = after.*counter;
    if (from && to) this->*counter = (this->*counter).value_or(0) + *to - *from;
  }
}

Usage read_usage(int pid) {
  // A process that looks at itself must not count that as reading.
  static std::int64_t looked_bytes = 0;
  const auto own_bytes = pid == getpid() ? looked_bytes : 0;
  const auto read = [&](const char* name) {
    std::ostringstream text;
    text << std::ifstream(fmt::format("/proc/{}/{}", pid, name)).rdbuf();
    looked_bytes += std::ssize(text.view());
    return text.str();
  };
  const auto io = read("io");
  auto status = read("stat");
  status.erase(0, status.rfind(')') + 1);  // The program's name may hold spaces.
  Usage usage{.cpu_ns = cpu_ns(pid),
              .read_bytes = word_as_number(io, 1),
              .disk_bytes = word_as_number(io, 9),
              .minor_faults = word_as_number(status, 7),
              .major_faults = word_as_number(status, 9),
              .rss_gained_bytes = word_as_number(read("statm"), 1)};
  if (usage.read_bytes) *usage.read_bytes -= own_bytes;
  if (usage.rss_gained_bytes) *usage.rss_gained_bytes *= sysconf(_SC_PAGESIZE);
  return usage;
}

Span Span::between(std::string label, Clock::time_point from, Clock::time_point to) {
  return {std::move(label), from.time_since_epoch(), to - from};
}

void to_json(Json& json, const Usage& usage) {
  json = Json::object();
  for (const auto& [name, counter] : kCounters) put_if_present(json, name, usage.*counter);
}

void from_json(const Json& json, Usage& usage) {
  constexpr std::int64_t kLargest = 1'000'000'000'000'000'000;
  for (const auto& [name, counter] : kCounters) {
    get_checked(json, name, usage.*counter);
    const auto value = (usage.*counter).value_or(0);
    if (value > kLargest || value < (counter == &Usage::rss_gained_bytes ? -kLargest : 0)) {
      throw std::invalid_argument(fmt::format("{} cannot be {}", name, value));
    }
  }
}

void to_json(Json& json, const Span& span) {
  json = {{"name", span.name}, {"ns", span.time}};
  put_if_present(json, "start_ns", span.start);
  if (span.count != 1) json["count"] = span.count;
}

void from_json(const Json& json, Span& span) {
  constexpr std::int64_t kMostCalls = 1'000'000'000;
  json.at("name").get_to(span.name);
  json.at("ns").get_to(span.time);
  get_if_present(json, "start_ns", span.start);
  get_checked(json, "count", span.count);
  if (span.count < 1 || span.count > kMostCalls) throw std::invalid_argument("that is no count of calls");
}

}  // namespace wisdom::protocol
