#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "support/scratch.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"
#include "wisdom/text/tokenizer.hpp"

// Tokenizers' folders, and the checks that every kind of them gets.
namespace wisdom::text {

using Catch::Matchers::ContainsSubstring;
using Files = std::map<std::string, std::string>;

inline const fs::path kFixtures = "tests/fixtures/tokenizers";

inline std::unique_ptr<Tokenizer> load(const Files& files) {
  const test::Scratch folder;
  for (const auto& [name, content] : files) folder.write(name, content);
  return load_tokenizer(folder.path());
}

/// In a fixture, "@name" stands for a table that it stores once.
inline Files files_with(const Json& folder, const Json& shared) {
  Files files;
  for (const auto& [name, value] : folder.items()) {
    auto text = value.dump();
    for (const auto& [key, table] : shared.items()) {
      const auto quoted = Json(key).dump();
      if (const auto at = text.find(quoted); at != std::string::npos) text.replace(at, quoted.size(), table.dump());
    }
    files[name] = name.ends_with(".txt") ? Json::parse(text).get<std::string>() : text;
  }
  return files;
}

inline void check_refused(Fault fault, const Files& files, const std::string& file, const std::string& cause) {
  INFO(cause);
  CHECK_THAT(test::error_of(fault, [&] { load(files); }), ContainsSubstring(file) && ContainsSubstring(cause));
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline std::string utf8(char32_t code) {
  const auto bytes = fs::path(std::u32string(1, code)).u8string();
  return {bytes.begin(), bytes.end()};
}

inline std::uint32_t digest(const Ids& ids) {
  std::uint32_t value = 0;
  for (const auto id : ids) value = (value * 1'000'003U) + static_cast<unsigned>(id) + 1;
  return value;
}

inline void check_cases(const Json& fixture, const std::function<Files(const Json&)>& files_of) {
  const auto sentences = fixture["sentences"].get<std::vector<std::string>>();
  for (const auto& expected : fixture["cases"]) {
    INFO(expected["name"].get<std::string>());
    const auto tokenizer = load(files_of(expected["files"]));
    const auto& special = tokenizer->special();
    CHECK(tokenizer->size() == expected["size"].get<std::size_t>());
    CHECK(or_null(tokenizer->max_length()).dump() == expected["max_length"].dump());
    const Json ids{or_null(special.padding), or_null(special.start), or_null(special.separator), or_null(special.mask)};
    CHECK(ids.dump() == expected["special"].dump());
    for (const auto& [token, id] : expected["added"].items()) CHECK(tokenizer->token(id.get<int>()) == token);
    for (std::size_t index = 0; index < sentences.size(); ++index) {
      INFO(sentences[index]);
      CHECK(tokenizer->pieces(sentences[index]) == expected["pieces"][index].get<Ids>());
      CHECK(tokenizer->encode(sentences[index], fixture["short_length"]).ids == expected["short"][index].get<Ids>());
      if (index == 0) continue;
      const auto pair = tokenizer->encode_pair(sentences[index], sentences[index - 1], fixture["pair_length"]);
      CHECK(pair.ids == expected["pairs"][index - 1].get<Ids>());
      const auto& first_segment = expected["first_segments"][index - 1];
      CHECK(pair.first_segment == (first_segment.is_null() ? SIZE_MAX : first_segment.get<std::size_t>()));
      if (index % 3 != 2) continue;
      CHECK(tokenizer->decode(tokenizer->encode(sentences[index], SIZE_MAX).ids) ==
            expected["decoded"][index / 3].get<std::string>());
    }
  }
}

/// With a wrong value at any place, the file is refused or works.
inline void check_every_wrong_value(const Json& sound) {
  const auto leaves = sound.flatten();
  for (const auto& leaf : leaves.items()) {
    for (Json::json_pointer place(leaf.key()); !place.empty(); place.pop_back()) {
      for (const auto& value : Json::parse(R"([null, true, -1, 7, 1e30, "", [], [[]], {}])")) {
        auto changed = sound;
        changed[place] = value;
        INFO(place.to_string() << " = " << value.dump());
        try {
          const auto tokenizer = load({{"tokenizer.json", changed.dump()}});
          const auto ids = tokenizer->encode("tea <m> pot", 99).ids;
          for (const auto id : ids) CHECK(std::cmp_less(id, tokenizer->size()));
          const auto text = tokenizer->decode(ids);
          CHECK_FALSE(wisdom::find_invalid_utf8(text));
          const auto pair = tokenizer->encode_pair("tea", "pot", 9);
          CHECK(pair.ids.size() <= 9);
        } catch (const Error& error) {
          CHECK_THAT(error.what(), ContainsSubstring("tokenizer.json"));
        }
      }
    }
  }
}

}  // namespace wisdom::text
