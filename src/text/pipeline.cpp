#include "pipeline.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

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

/// How much of each text stays. Where both are cut, the longer gets the odd token, and the second on a tie.
std::pair<std::size_t, std::size_t> share(std::size_t room, std::size_t first, std::size_t second) {
  const auto shorter = std::min({first, second, room / 2});
  const auto longer = std::min(std::max(first, second), room - shorter);
  return first > second ? std::pair(longer, shorter) : std::pair(shorter, longer);
}

class Pipeline final : public Tokenizer {
 public:
  Pipeline(Parts parts, const std::vector<AddedToken>& added, SpecialIds special, Truncation truncation)
      : parts_(std::move(parts)),
        added_(added),
        raw_(raw_finder(added)),
        normalized_(normalized_finder(added, parts_)),
        special_(special),
        truncation_(truncation),
        size_(parts_.model->vocabulary().id_limit()) {
    for (const auto& token : added) {
      added_by_id_[token.id] = token;
      size_ = std::max(size_, static_cast<std::size_t>(token.id) + 1);
    }
    for (const auto* layout : {&parts_.frame.single, &parts_.frame.pair}) {
      for (const auto& slot : *layout) {
        if (std::cmp_less(slot.id, size_)) continue;
        throw damaged(source(),
                      fmt::format("post_processor adds the id {}, but the highest is {}", slot.id, size_ - 1));
      }
    }
  }

  void lower_case_first() override {
    parts_.normalizer = [rest = parts_.normalizer](std::string_view text) { return rest(lower(text)); };
    normalized_ = normalized_finder(added_, parts_);
  }

  Ids pieces(std::string_view text) const override {
    require_utf8(text);
    Ids ids;
    ids.reserve(text.size() / 2);
    const WordSink model = [&](std::string_view word) { parts_.model->append_pieces(word, ids); };
    raw_.split(text, ids, [&](std::string_view raw) {
      const auto normal = parts_.normalizer(raw);
      normalized_.split(normal, ids, [&](std::string_view rest) {
        const bool opens = parts_.opening_pre_tokenizer && raw.data() == text.data() && rest.data() == normal.data();
        (opens ? parts_.opening_pre_tokenizer : parts_.pre_tokenizer)(rest, model);
      });
    });
    return ids;
  }

  Encoding encode(std::string_view text, std::size_t max_length) const override {
    return framed(parts_.frame.single, pieces(text), {}, max_length);
  }

  Encoding encode_pair(std::string_view first, std::string_view second, std::size_t max_length) const override {
    check_pair_layout(parts_.frame.pair, source());
    return framed(parts_.frame.pair, pieces(first), pieces(second), max_length);
  }

  std::string decode(std::span<const std::int32_t> ids) const override {
    std::vector<std::string> tokens;
    tokens.reserve(ids.size());
    for (const auto id : ids) {
      std::string spelling(token(id));
      if (const auto found = added_by_id_.find(id); found != added_by_id_.end()) {
        const auto& added = found->second;
        if (added.normalized) spelling = parts_.normalizer(spelling);
        // The Rust library knows a special token by its spelling, and so misses one that the normalizer changes.
        if (added.special && spelling == added.content) continue;
      }
      if (!spelling.empty()) tokens.push_back(std::move(spelling));
    }
    return parts_.decoder(tokens);
  }

  std::string_view token(std::int32_t id) const override {
    const auto found = added_by_id_.find(id);
    return found != added_by_id_.end() ? found->second.content : parts_.model->vocabulary().token(id);
  }

  std::size_t size() const override { return size_; }
  const SpecialIds& special() const override { return special_; }
  std::optional<std::size_t> max_length() const override { return truncation_.max_length; }
  const fs::path& source() const override { return parts_.model->vocabulary().source(); }

 private:
  Encoding framed(const Layout& layout, const Ids& first, const Ids& second, std::size_t max_length) const {
    const auto frame_size =
        static_cast<std::size_t>(std::ranges::count_if(layout, [](const Slot& slot) { return slot.id >= 0; }));
    if (max_length < frame_size) {
      throw Error(Fault::input, fmt::format("cannot cut a text to a length of {}", max_length),
                  fmt::format("{} puts {} special tokens around it", source().string(), frame_size),
                  "Allow a greater length.");
    }
    const auto [of_first, of_second] = share(max_length - frame_size, first.size(), second.size());
    Encoding encoding{.cut_tokens = first.size() + second.size() - of_first - of_second};
    encoding.ids.reserve(frame_size + of_first + of_second);
    for (const auto& slot : layout) {
      auto part = std::span(&slot.id, 1);
      if (slot.id == kFirstText) part = kept(first, of_first);
      if (slot.id == kSecondText) part = kept(second, of_second);
      if (slot.segment != 0 && !part.empty()) {
        encoding.first_segment = std::min(encoding.first_segment, encoding.ids.size());
      }
      encoding.ids.insert(encoding.ids.end(), part.begin(), part.end());
    }
    return encoding;
  }

  std::span<const std::int32_t> kept(std::span<const std::int32_t> ids, std::size_t count) const {
    return truncation_.side == Side::right ? ids.first(count) : ids.last(count);
  }

  Parts parts_;
  std::vector<AddedToken> added_;
  AddedTokenFinder raw_, normalized_;
  std::map<std::int32_t, AddedToken> added_by_id_;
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
