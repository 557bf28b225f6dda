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

}  // namespace

Frame make_bert_frame(const Section& declared) {
  return {{id_of_pair(declared["cls"])}, {id_of_pair(declared["sep"])}};
}

Frame make_template_frame(const Section& declared) {
  const auto single = declared["single"];
  Frame frame;
  int texts = 0;
  for (const auto& item : single.items()) {
    const bool is_text = item.has("Sequence");
    const auto piece = item[is_text ? "Sequence" : "SpecialToken"];
    // An encoding carries no segment ids: engines take them all to be 0.
    if (piece["type_id"].count() != 0) {
      throw unsupported(declared.file(), "a TemplateProcessing that gives a single text a type_id other than 0");
    }
    if (is_text) {
      if (piece["id"].text() != "A") throw piece["id"].damaged("is not \"A\"");
      ++texts;
      continue;
    }
    const auto ids = declared["special_tokens"][piece["id"].text()]["ids"];
    if (!ids) throw ids.damaged("is missing");
    for (const auto& id : ids.items()) (texts == 0 ? frame.before : frame.after).push_back(id.id());
    if (frame.before.size() + frame.after.size() > kMaxFrameIds) {
      throw single.damaged(fmt::format("adds over the limit of {} tokens", kMaxFrameIds));
    }
  }
  if (texts != 1) throw unsupported(declared.file(), "a TemplateProcessing that doesn't hold the text exactly once");
  return frame;
}

}  // namespace wisdom::text
