#include "token_list.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "refusals.hpp"

namespace wisdom::text {
namespace {

// In the order in which transformers numbers them.
constexpr std::array<std::string_view, 7> kStandardRoles{"bos_token", "eos_token", "unk_token", "sep_token",
                                                         "pad_token", "cls_token", "mask_token"};

bool is_standard(std::string_view role) { return std::ranges::find(kStandardRoles, role) != kStandardRoles.end(); }

std::int32_t id_of_key(std::string_view key, const Section& value) {
  std::uint32_t id = 0;
  const auto [end, error] = std::from_chars(key.begin(), key.end(), id);
  if (error != std::errc() || end != key.end() || id >= kMaxTokens) {
    throw value.damaged(fmt::format("is not named by an id from 0 to {}", kMaxTokens - 1));
  }
  return static_cast<std::int32_t>(id);
}

void check_length(std::string_view content, const Section& value) {
  if (content.size() > kMaxTokenBytes)
    throw value.damaged(fmt::format("is over the limit of {} bytes", kMaxTokenBytes));
}

}  // namespace

TokenList::TokenList(const TokenSources& sources) : resets_special_flags_(sources.resets_special_flags) {
  const auto& config = sources.config;
  read_roles(config, false);
  const auto extras = config["extra_special_tokens"];
  if (!extras.is_set() && config["additional_special_tokens"]) {
    read_extras(config["additional_special_tokens"], false);
  } else if (extras.is_list()) {
    read_extras(extras, false);
  }

  std::map<std::int32_t, Listed> by_id;
  if (config.has("added_tokens_decoder")) {
    for (const auto& [key, value] : config["added_tokens_decoder"].members()) {
      by_id[id_of_key(key, value)] = parse(value, false);
    }
  } else {
    by_id = read_older_files(sources);
  }
  if (sources.keep_stored) {
    for (const auto& value : sources.stored.items()) added_.push_back(parse(value, false));
  }
  for (const auto& [id, listed] : by_id) added_.push_back(listed);

  if (!extras_) read_extras(config["additional_special_tokens"], false);
  for (const auto& [name, content] : sources.fallback_roles) roles_.try_emplace(name, plain(content, true));
  if (auto& mask = roles_["mask_token"]; mask && mask->bare) mask->token.strip_left = sources.mask_strips_left;
}

std::optional<std::string> TokenList::role(const std::string& name) const {
  const auto found = roles_.find(name);
  if (found == roles_.end() || !found->second) return std::nullopt;
  return found->second->token.content;
}

std::vector<AddedToken> TokenList::numbered(const Model& model) const {
  const auto& vocabulary = model.vocabulary();
  std::set<std::string_view> added;
  for (const auto& listed : added_) added.insert(listed.token.content);
  std::set<std::string_view> with_role;
  for (const auto& [name, listed] : roles_) {
    if (listed) with_role.insert(listed->token.content);
  }

  std::vector<AddedToken> tokens;
  std::map<std::string, std::size_t> positions;
  auto next_id = static_cast<std::int32_t>(model.next_id());
  // A token that is listed again keeps its id and takes the later flags.
  const auto add = [&](const Listed& listed) {
    auto token = listed.token;
    if (token.content.empty()) return;
    token.special = listed.special || with_role.contains(token.content);
    token.normalized = listed.normalized.value_or(!token.special);
    const auto [position, is_new] = positions.try_emplace(token.content, tokens.size());
    if (is_new) {
      const auto id = vocabulary.find(token.content);
      tokens.emplace_back().id = id ? *id : next_id++;
    }
    token.id = tokens[position->second].id;
    tokens[position->second] = std::move(token);
  };
  const auto add_special = [&](const std::optional<Listed>& listed) {
    if (listed && !added.contains(listed->token.content)) add(*listed);
  };

  std::ranges::for_each(added_, add);
  for (const auto name : kStandardRoles) {
    if (const auto found = roles_.find(std::string(name)); found != roles_.end()) add_special(found->second);
  }
  const auto before_own_roles = next_id;
  for (const auto& [name, listed] : roles_) {
    if (!is_standard(name)) add_special(listed);
  }
  // Their ids would follow the order of JSON keys, which we don't keep.
  if (next_id - before_own_roles > 1) {
    throw unsupported(vocabulary.source(), "naming several special tokens of the model's own that no file gives an id");
  }
  std::ranges::for_each(*extras_, add_special);
  if (resets_special_flags_) {
    for (const auto content : with_role) add(plain(std::string(content), true));
    for (const auto& listed : *extras_) add(plain(listed.token.content, true));
  }
  return tokens;
}

TokenList::Listed TokenList::plain(const std::string& content, bool special) {
  return {.token = {.content = content}, .special = special};
}

TokenList::Listed TokenList::parse(const Section& value, bool special) {
  const auto content = (value.is_object() ? value["content"] : value).text();
  check_length(content, value);
  if (value.is_text()) return plain(content, true);
  auto listed = plain(content, special || value["special"].flag_or(false));
  listed.bare = false;
  listed.object_in_config = !special;
  listed.token.single_word = value["single_word"].flag_or(false);
  listed.token.strip_left = value["lstrip"].flag_or(false);
  listed.token.strip_right = value["rstrip"].flag_or(false);
  if (value["normalized"]) listed.normalized = value["normalized"].flag_or(false);
  return listed;
}

void TokenList::read_roles(const Section& file, bool special) {
  for (const auto& [key, value] : file.members()) {
    // Other keys that end so are options, such as add_bos_token.
    if (is_standard(key) || (key.ends_with("_token") && (value.is_text() || value.has("content")))) {
      roles_[key] = value ? std::optional(parse(value, special)) : std::nullopt;
    }
  }
  for (const auto* key : {"model_specific_special_tokens", "extra_special_tokens"}) {
    if (file[key].is_list()) continue;
    for (const auto& [name, value] : file[key].members()) roles_[name] = parse(value, special);
  }
}

void TokenList::read_extras(const Section& list, bool special) {
  if (!extras_) extras_.emplace();
  for (const auto& value : list.items()) extras_->push_back(parse(value, special));
}

std::map<std::int32_t, TokenList::Listed> TokenList::read_older_files(const TokenSources& sources) {
  const auto folder = sources.config.file().parent_path();
  const auto map = read_section(folder / "special_tokens_map.json");
  read_roles(map, true);
  if (map["extra_special_tokens"].is_list()) read_extras(map["extra_special_tokens"], true);

  std::set<std::string> special;
  const auto note = [&](const Listed& listed) {
    if (!listed.object_in_config) special.insert(listed.token.content);
  };
  for (const auto& [name, listed] : roles_) {
    if (listed && is_standard(name)) note(*listed);
  }
  if (extras_) std::ranges::for_each(*extras_, note);
  // Read only now, since transformers doesn't count these as special when it meets them in added_tokens.json.
  if (!extras_ && map["additional_special_tokens"]) read_extras(map["additional_special_tokens"], true);

  std::map<std::int32_t, Listed> by_id;
  for (const auto& [content, id] : read_section(folder / "added_tokens.json").members()) {
    check_length(content, id);
    if (by_id.contains(id.id())) throw id.damaged("has the id of another token");
    auto& listed = by_id[id.id()] = plain(content, special.contains(content));
    listed.normalized = !listed.special;
  }
  for (const auto& value : sources.stored.items()) by_id[value["id"].id()] = parse(value, false);
  return by_id;
}

}  // namespace wisdom::text
