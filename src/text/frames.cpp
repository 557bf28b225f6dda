#include <algorithm>
#include <functional>

#include "parts.hpp"
#include "refusals.hpp"

namespace wisdom::text {
namespace {

constexpr std::size_t kMaxFrameIds = 1000;

std::int32_t id_of_pair(const Section& pair) {
  const auto items = pair.items();
  if (items.size() != 2) throw pair.damaged("is not a token and its id");
  return items[1].id();
}

Layout read_layout(const Section& items, const Section& special_tokens) {
  Layout layout;
  for (const auto& item : items.items()) {
    const bool is_text = item.has("Sequence");
    const auto piece = item[is_text ? "Sequence" : "SpecialToken"];
    const auto segment = piece["type_id"].count();
    const auto name = piece["id"].text();
    if (is_text) {
      if (name != "A" && name != "B") throw piece["id"].damaged(R"(is neither "A" nor "B")");
      layout.push_back({name == "A" ? kFirstText : kSecondText, segment});
    } else {
      const auto ids = special_tokens[name]["ids"];
      if (!ids) throw ids.damaged("is missing");
      for (const auto& id : ids.items()) layout.push_back({id.id(), segment});
    }
    if (layout.size() > kMaxFrameIds)
      throw items.damaged(fmt::format("adds over the limit of {} tokens", kMaxFrameIds));
  }
  return layout;
}

bool holds(const Layout& layout, std::ptrdiff_t first_texts, std::ptrdiff_t second_texts) {
  return std::ranges::count(layout, kFirstText, &Slot::id) == first_texts &&
         std::ranges::count(layout, kSecondText, &Slot::id) == second_texts;
}

}  // namespace

Frame plain_frame() { return {{{kFirstText}}, {{kFirstText}, {kSecondText, 1}}}; }

Frame bert_frame(std::int32_t start, std::int32_t separator) {
  return {{{start}, {kFirstText}, {separator}}, {{start}, {kFirstText}, {separator}, {kSecondText, 1}, {separator, 1}}};
}

Frame roberta_frame(std::int32_t start, std::int32_t separator) {
  return {{{start}, {kFirstText}, {separator}},
          {{start}, {kFirstText}, {separator}, {separator}, {kSecondText}, {separator}}};
}

Frame make_bert_frame(const Section& declared) {
  return bert_frame(id_of_pair(declared["cls"]), id_of_pair(declared["sep"]));
}

Frame make_roberta_frame(const Section& declared) {
  return roberta_frame(id_of_pair(declared["cls"]), id_of_pair(declared["sep"]));
}

Frame make_template_frame(const Section& declared) {
  Frame frame{read_layout(declared["single"], declared["special_tokens"]),
              read_layout(declared["pair"], declared["special_tokens"])};
  if (std::ranges::any_of(frame.single, std::identity(), &Slot::segment)) {
    throw unsupported(declared.file(), "a TemplateProcessing that gives a single text a type_id other than 0");
  }
  if (!holds(frame.single, 1, 0)) {
    throw unsupported(declared.file(), "a TemplateProcessing that doesn't hold the text exactly once");
  }
  return frame;
}

void check_pair_layout(const Layout& pair, const fs::path& file) {
  if (!holds(pair, 1, 1)) {
    throw unsupported(file, "a TemplateProcessing that doesn't hold each text of a pair exactly once");
  }
  if (!std::ranges::is_sorted(pair, {}, &Slot::segment) || pair.back().segment > 1) {
    throw unsupported(file, "a TemplateProcessing whose type_ids for a pair aren't 0s and then 1s");
  }
}

}  // namespace wisdom::text
