#include "wisdom/graph/gguf.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include <fmt/format.h>

#include "wisdom/core/pattern.hpp"

namespace wisdom::graph {
namespace {

constexpr std::uint32_t kStringValue = 8, kArrayValue = 9;
/// By the number of a value's type.
constexpr std::array<std::size_t, 13> kValueBytes{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
constexpr std::uint64_t kRankPooling = 4;
constexpr double kMostParameters = 1e15;

/// By `general.file_type`. A number that is no longer in use has none.
constexpr auto kQuantizations = std::to_array<std::string_view>(
    {"f32",    "f16",     "q4_0",   "q4_1",   "",       "",          "",       "q8_0",  "q5_0",    "q5_1",   "q2_k",
     "q3_k_s", "q3_k_m",  "q3_k_l", "q4_k_s", "q4_k_m", "q5_k_s",    "q5_k_m", "q6_k",  "iq2_xxs", "iq2_xs", "q2_k_s",
     "iq3_xs", "iq3_xxs", "iq1_s",  "iq4_nl", "iq3_s",  "iq3_m",     "iq2_s",  "iq2_m", "iq4_xs",  "iq1_m",  "bf16",
     "",       "",        "",       "tq1_0",  "tq2_0",  "mxfp4_moe", "nvfp4",  "q1_0"});

/// One file's keys, and how many numbers its tensors hold.
class GgufHeader {
 public:
  explicit GgufHeader(const fs::path& path) : path_(path), file_(path, Fault::model_files) {
    rest_ = {reinterpret_cast<const char*>(file_.bytes().data()), file_.bytes().size()};
    refuse_lfs_pointer(path, rest_.substr(0, 1024), Fault::model_files);
    if (!rest_.starts_with("GGUF")) throw damaged("it doesn't begin as a GGUF file does");
    take(4);
    if (const auto version = number(4); version != 2 && version != 3)
      throw damaged(fmt::format("it is in version {} of the format, and only 2 and 3 are known", version));
    auto tensors = number(8);
    for (auto keys = number(8); keys > 0; --keys) read_key();
    for (; tensors > 0; --tensors) read_tensor();
  }

  std::map<std::string, std::uint64_t> numbers;
  std::map<std::string, std::string_view> texts;
  double parameters = 0;

 private:
  [[nodiscard]] Error damaged(std::string_view cause) const {
    return {Fault::model_files, fmt::format("cannot read {}", path_.string()), cause, "Download or convert it again."};
  }

  std::string_view take(std::uint64_t count, std::size_t bytes_each = 1) {
    if (count > rest_.size() / bytes_each) throw damaged("it is cut short");
    return std::exchange(rest_, rest_.substr(count * bytes_each)).substr(0, count * bytes_each);
  }

  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(bytes).data(), bytes);
    return value;
  }

  std::string_view text() { return take(number(8)); }

  [[nodiscard]] std::size_t bytes_of(std::uint64_t type) const {
    if (type >= kValueBytes.size() || kValueBytes[type] == 0) throw damaged("a key has a value of an unknown type");
    return kValueBytes[type];
  }

  void read_key() {
    const std::string key(text());
    const auto type = number(4);
    if (type == kStringValue) {
      texts[key] = text();
    } else if (type != kArrayValue) {
      numbers[key] = number(bytes_of(type));
    } else if (const auto element = number(4); element != kStringValue) {
      take(number(8), bytes_of(element));
    } else {
      for (auto left = number(8); left > 0; --left) text();
    }
  }

  void read_tensor() {
    text();
    double elements = 1;
    for (auto sizes = number(4); sizes > 0; --sizes) elements *= static_cast<double>(number(8));
    parameters += elements;
    if (!(parameters < kMostParameters)) throw damaged("a tensor has impossible sizes");
    take(4);
    if (number(8) > file_.bytes().size()) throw damaged("it is cut short");
  }

  fs::path path_;
  MappedFile file_;
  std::string_view rest_;
};

}  // namespace

std::vector<std::string> gguf_parts(const std::string& name) {
  const auto found = find_pattern("^(.*)-[0-9]{5}-of-([0-9]{5})[.]gguf$", name);
  std::vector<std::string> parts;
  for (int part = 1; !found.empty() && part <= std::stoi(found[2]); ++part)
    parts.push_back(fmt::format("{}-{:05}-of-{}.gguf", found[1], part, found[2]));
  return parts.empty() ? std::vector{name} : parts;
}

GgufFacts read_gguf_facts(const fs::path& path) {
  GgufHeader header(path);
  GgufFacts facts{.architecture = std::string(header.texts["general.architecture"]),
                  .has_chat_template = header.texts.contains("tokenizer.chat_template")};
  const auto& numbers = header.numbers;
  const auto value_or = [&](const std::string& key, std::uint64_t absent) {
    return numbers.contains(key) ? numbers.at(key) : absent;
  };
  const auto pooling = value_or(facts.architecture + ".pooling_type", 0);
  if (pooling > 0 || value_or(facts.architecture + ".attention.causal", 1) == 0)
    facts.purpose = pooling == kRankPooling ? GgufFacts::Purpose::reranking : GgufFacts::Purpose::embedding;
  if (const auto type = value_or("general.file_type", UINT64_MAX);
      type < kQuantizations.size() && !kQuantizations[type].empty())
    facts.quantization = kQuantizations[type];
  facts.parameters = static_cast<std::int64_t>(header.parameters);
  for (const auto& part : gguf_parts(path)) {
    if (part != path) facts.parameters += static_cast<std::int64_t>(GgufHeader(part).parameters);
  }
  return facts;
}

}  // namespace wisdom::graph
