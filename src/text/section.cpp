#include "section.hpp"

#include <fmt/format.h>

#include "refusals.hpp"
#include "wisdom/core/json.hpp"

namespace wisdom::text {
namespace {

const Json kAbsent;

}  // namespace

struct Section::Document {
  Json root;
  fs::path file;
};

Section::Section() : Section(Json(), {}) {}

Section::Section(Json root, fs::path file)
    : document_(std::make_shared<Document>(std::move(root), std::move(file))), value_(&document_->root) {}

Section::operator bool() const { return !value_->is_null(); }

Section Section::operator[](std::string_view key) const {
  if (*this && !is_object()) throw damaged("is not an object");
  return child(has(key) ? value_->at(key) : kAbsent, key);
}

bool Section::has(std::string_view key) const { return value_->contains(key); }
bool Section::is_text() const { return value_->is_string(); }
bool Section::is_list() const { return value_->is_array(); }
bool Section::is_object() const { return value_->is_object(); }
bool Section::is_set() const { return value_->is_boolean() ? value_->get<bool>() : !value_->empty(); }

bool Section::flag_or(bool fallback) const {
  if (!*this) return fallback;
  if (!value_->is_boolean()) throw damaged("is not true or false");
  return value_->get<bool>();
}

std::string Section::text() const {
  if (!is_text()) throw damaged(*this ? "is not a string" : "is missing");
  return value_->get<std::string>();
}

double Section::number() const {
  if (!value_->is_number()) throw damaged(*this ? "is not a number" : "is missing");
  return value_->get<double>();
}

std::size_t Section::count() const {
  if (!value_->is_number_unsigned()) throw damaged(*this ? "is not a whole number of 0 or more" : "is missing");
  return value_->get<std::size_t>();
}

std::int32_t Section::id() const {
  if (count() >= kMaxTokens) throw damaged(fmt::format("is {}, but ids must be below {}", count(), kMaxTokens));
  return static_cast<std::int32_t>(count());
}

std::vector<Section> Section::items() const {
  if (*this && !is_list()) throw damaged("is not a list");
  std::vector<Section> items;
  items.reserve(value_->size());
  for (const auto& item : *value_) items.push_back(child(item, std::to_string(items.size())));
  return items;
}

std::map<std::string, Section> Section::members() const {
  if (*this && !is_object()) throw damaged("is not an object");
  std::map<std::string, Section> members;
  for (const auto& [key, value] : value_->items()) members.emplace(key, child(value, key));
  return members;
}

const fs::path& Section::file() const { return document_->file; }

Error Section::damaged(std::string_view complaint) const {
  return text::damaged(file(), fmt::format("{} {}", name_.empty() ? "its content" : name_, complaint));
}

Section Section::child(const Json& value, std::string_view key) const {
  Section child = *this;
  child.value_ = &value;
  child.name_ = fmt::format("{}{}{:.80}", name_, name_.empty() ? "" : ".", key);
  return child;
}

bool is_present(const fs::path& file) {
  std::error_code ignored;
  return fs::symlink_status(file, ignored).type() != fs::file_type::not_found;
}

Section read_section(const fs::path& file) {
  if (!is_present(file)) return {Json(), file};
  return {read_config_json(file), file};
}

}  // namespace wisdom::text
