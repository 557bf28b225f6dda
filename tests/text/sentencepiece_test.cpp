#include "wisdom/text/sentencepiece.hpp"

#include <array>
#include <cstring>
#include <tuple>

#include "folders.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::text {
namespace {

using Pieces = std::vector<std::string>;

SentencePiece load_model(const std::string& content) {
  const test::Scratch folder;
  folder.write("spm.model", content);
  return SentencePiece(folder / "spm.model");
}

std::string sound_model(const std::string& name) { return read_file(kFixtures / name, Fault::input); }

/// A field of a message. One that comes again overrides the earlier.
std::string field(unsigned number, const std::string& bytes) {
  std::string result(1, static_cast<char>((number << 3U) | 2U));
  auto size = bytes.size();
  for (; size >= 0x80; size >>= 7U) result += static_cast<char>(size | 0x80U);
  return result + static_cast<char>(size) + bytes;
}

void check_model_refused(Fault fault, const std::string& content, const std::string& cause) {
  CHECK_THAT(test::error_of(fault, [&] { load_model(content); }),
             ContainsSubstring("spm.model") && ContainsSubstring(cause));
}

}  // namespace

TEST_CASE("unigram and BPE models give the pieces that the SentencePiece library gives", "[text]") {
  const auto fixture = read_json(kFixtures / "sentencepiece.json", Fault::input);
  for (const auto& [name, expected] : fixture["models"].items()) {
    const SentencePiece model(kFixtures / name);
    for (std::size_t index = 0; index < expected.size(); ++index) {
      const auto sentence = fixture["sentences"][index].get<std::string>();
      INFO(name << ": " << sentence);
      CHECK(model.pieces(sentence) == expected[index].get<Pieces>());
    }
  }
}

TEST_CASE("a SentencePiece model that is damaged or of another type is refused with the cause", "[text]") {
  const auto sound = sound_model("bpe.model");
  check_model_refused(Fault::model_files, "", "not a SentencePiece model");
  check_model_refused(Fault::model_files, "<unk>\t0\n<s>\t0\n", "not a SentencePiece model");
  check_model_refused(Fault::model_files, "version https://git-lfs.github.com/spec/v1\n", "Git LFS");
  check_model_refused(Fault::model_files, sound + field(1, field(1, "\xFF")), "not UTF-8");
  check_model_refused(Fault::model_files, sound + field(3, field(2, "abc")), "precompiled_charsmap");
  check_model_refused(Fault::unsupported, sound + field(2, "\x18\x03"), "model_type word");
  check_model_refused(Fault::unsupported, sound + field(1, field(1, "zz") + "\x18\x05"), "unused pieces");
  for (std::size_t size = 1; size < sound.size(); size += 29) {
    check_model_refused(Fault::model_files, sound.substr(0, size), "cut off");
  }
  CHECK_THAT(test::error_of(Fault::input, [&] { std::ignore = load_model(sound).pieces("tea\xFF"); }),
             ContainsSubstring("byte 4"));
}

TEST_CASE("a SentencePiece model with a wrong byte anywhere is refused or gives UTF-8", "[text]") {
  const auto sound = sound_model("unigram.model");
  for (std::size_t at = 0; at < sound.size(); at += 7) {
    auto changed = sound;
    changed[at] = static_cast<char>(static_cast<unsigned char>(changed[at]) ^ (1U << (at % 8)));
    try {
      for (const auto& piece : load_model(changed).pieces("the ﬁne Ａ\u0301 e\u0301 ½\t주전자")) {
        CHECK_FALSE(wisdom::find_invalid_utf8(piece));
      }
    } catch (const Error& error) {
      CHECK_THAT(error.what(), ContainsSubstring("spm.model"));
    }
  }
}

TEST_CASE("a charsmap whose trie has a cycle doesn't hold up a long word", "[text]") {
  // The size, and then the units: "a" leads from the root back to the root.
  std::array<std::uint32_t, 257> words{1024};
  words[1 + 'a'] = (std::uint32_t{'a'} << 10U) | std::uint32_t{'a'};
  std::string charsmap(sizeof words, '\0');
  std::memcpy(charsmap.data(), words.data(), sizeof words);
  const std::string word(100'000, 'a');
  std::string whole;
  for (const auto& piece : load_model(sound_model("unigram.model") + field(3, field(2, charsmap))).pieces(word)) {
    whole += piece;
  }
  CHECK(whole == "▁" + word);
}

}  // namespace wisdom::text
