#include "pipeline.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "refusals.hpp"
#include "unicode.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::text {
namespace {

AddedTokenFinder raw_finder(std::vector<AddedToken> tokens) {
  std::erase_if(tokens, [](const AddedToken& token) { return token.normalized; });
  return AddedTokenFinder(std::move(tokens));
}

AddedTokenFinder normalized_finder(std::vector<AddedToken> tokens, const Parts& parts) {
  std::erase_if(tokens, [](const AddedToken& token) { return !token.normalized; });
  for (auto& token : tokens) {
    token.content = parts.normalizer(token.content);
    // The Rust library finds such a token between any two characters, and so breaks up every word.
    if (token.content.empty()) {
      throw unsupported(parts.model->vocabulary().source(),
                        fmt::format("added token {}, of which the normalizer leaves nothing,", token.id));
    }
  }
  return AddedTokenFinder(std::move(tokens));
}

class Pipeline final : public Tokenizer {
 public:
  Pipeline(Parts parts, const std::vector<AddedToken>& added, SpecialIds special, Truncation truncation)
      : parts_(std::move(parts)),
        declared_(added),
        raw_(raw_finder(added)),
        normalized_(normalized_finder(added, parts_)),
        special_(special),
        truncation_(truncation),
        size_(parts_.model->vocabulary().id_limit()) {
    for (const auto& token : added) {
      added_[token.id] = token.content;
      size_ = std::max(size_, static_cast<std::size_t>(token.id) + 1);
    }
    for (const auto* side : {&parts_.frame.before, &parts_.frame.after}) {
      for (const auto id : *side) {
        if (id >= 0 && std::cmp_less(id, size_)) continue;
        throw damaged(source(), fmt::format("post_processor adds the id {}, but the highest is {}", id, size_ - 1));
      }
    }
  }

  void lower_case_first() override {
    parts_.normalizer = [rest = parts_.normalizer](std::string_view text) { return rest(lower(text)); };
    normalized_ = normalized_finder(declared_, parts_);
  }

  Ids pieces(std::string_view text) const override {
    if (const auto at = find_invalid_utf8(text)) {
      throw Error(Fault::input, "cannot tokenize a text", fmt::format("its byte {} is not UTF-8", *at + 1),
                  "Convert the text to UTF-8.");
    }
    Ids ids;
    ids.reserve(text.size() / 2);
    const WordSink model = [&](std::string_view word) { parts_.model->append_pieces(word, ids); };
    raw_.split(text, ids, [&](std::string_view raw) {
      normalized_.split(parts_.normalizer(raw), ids, [&](std::string_view rest) { parts_.pre_tokenizer(rest, model); });
    });
    return ids;
  }

  Encoding encode(std::string_view text, std::size_t max_length) const override {
    const auto& [before, after] = parts_.frame;
    const auto frame_size = before.size() + after.size();
    if (max_length < frame_size) {
      throw Error(Fault::input, fmt::format("cannot cut a text to a length of {}", max_length),
                  fmt::format("{} puts {} special tokens around every text", source().string(), frame_size),
                  "Allow a greater length.");
    }
    const auto all = pieces(text);
    const auto count = std::min(all.size(), max_length - frame_size);
    const auto kept = truncation_.side == Side::right ? std::span(all).first(count) : std::span(all).last(count);
    Encoding encoding{.cut_tokens = all.size() - count};
    encoding.ids.reserve(frame_size + count);
    for (const auto part : {std::span(before), kept, std::span(after)}) {
      encoding.ids.insert(encoding.ids.end(), part.begin(), part.end());
    }
    return encoding;
  }

  std::string_view token(std::int32_t id) const override {
    const auto found = added_.find(id);
    return found != added_.end() ? found->second : parts_.model->vocabulary().token(id);
  }

  std::size_t size() const override { return size_; }
  const SpecialIds& special() const override { return special_; }
  std::optional<std::size_t> max_length() const override { return truncation_.max_length; }
  const fs::path& source() const override { return parts_.model->vocabulary().source(); }

 private:
  Parts parts_;
  std::vector<AddedToken> declared_;
  AddedTokenFinder raw_, normalized_;
  std::map<std::int32_t, std::string> added_;
  SpecialIds special_;
  Truncation truncation_;
  std::size_t size_;
};

}  // namespace

std::unique_ptr<Tokenizer> make_pipeline(Parts parts, const std::vector<AddedToken>& added, SpecialIds special,
                                         Truncation truncation) {
  return std::make_unique<Pipeline>(std::move(parts), added, special, truncation);
}

}  // namespace wisdom::text
