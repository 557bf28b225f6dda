#include "wisdom/record/credentials.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <unistd.h>

#include "named_secrets.hpp"
#include "wisdom/core/base64.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/pattern.hpp"

namespace wisdom::record {
namespace {

constexpr std::string_view kHidden = "[token]";
/// A shorter one may be an ordinary word or number.
constexpr std::size_t kShortestSecret = 12;
/// Of our own environment, where a variable with such a name often holds a switch.
constexpr std::size_t kShortestInherited = 6;
constexpr std::ptrdiff_t kShortestHubToken = 33;

/// Since one secret may be the start of another.
struct LongestFirst {
  bool operator()(const std::string& one, const std::string& other) const {
    return one.size() != other.size() ? one.size() > other.size() : one < other;
  }
};

struct Known {
  std::map<std::string, std::string, LongestFirst> everywhere;  ///< With what takes their place.
  std::set<std::string, LongestFirst> in_logs;
};

Known& known() {
  static Known secrets;
  return secrets;
}

std::string as_in_json(const std::string& text) {
  const auto quoted = dump_json(text);
  return quoted.substr(1, quoted.size() - 2);
}

void hide_behind(std::string_view lead, std::string_view value) {
  const auto whole = std::string(lead).append(value);
  const auto shown = std::string(lead).append(kHidden);
  known().everywhere.insert({{whole, shown}, {as_in_json(whole), as_in_json(shown)}});
}

void hide_value(std::string_view value) {
  if (value.size() >= kShortestSecret) hide_behind("", value);
  if (!value.empty()) known().in_logs.emplace(value);
}

void replace_each(std::string& text, std::string_view secret, std::string_view shown, bool as_word) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 1)) {
    if (as_word && (is_letter(at - 1) || is_letter(at + secret.size()))) continue;
    text.replace(at, secret.size(), shown);
    at += shown.size() - 1;
  }
}

/// The variable that "$NAME" or "${NAME}" stands for. Such a word is no secret itself.
std::optional<std::string> referred_to(std::string_view value) {
  const auto found = find_pattern("^[$][{]?([A-Z_][A-Z0-9_]*)[}]?$", std::string(value));
  return found.empty() ? std::nullopt : std::optional(found[1]);
}

}  // namespace

void hide_credentials(const std::vector<std::string>& secrets) { std::ranges::for_each(secrets, hide_value); }

void hide_secrets_in_command(std::string_view command) {
  for (const auto& [lead, value] : find_secrets(command)) {
    if (const auto name = referred_to(value)) {
      if (const char* held = std::getenv(name->c_str())) hide_value(held);
      continue;
    }
    hide_behind(lead, value);
    hide_value(value);
    // As a server that logs its headers shows it.
    if (lead.starts_with("://"))
      hide_value(to_base64(std::as_bytes(std::span(lead.data() + 3, std::to_address(value.end())))));
  }
}

void hide_secrets_in_variable(std::string_view variable) {
  const auto start = variable.find('=') + 1;
  if (start == 0 || start == variable.size() || !names_secret(variable.substr(0, start - 1)))
    return hide_secrets_in_command(variable);
  hide_behind(variable.substr(0, start), variable.substr(start));
  hide_value(variable.substr(start));
}

void hide_inherited_secrets() {
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const auto name = variable.substr(0, variable.find('='));
    if (variable.size() > name.size() + kShortestInherited && names_secret(name))
      known().in_logs.emplace(variable.substr(name.size() + 1));
  }
}

std::string without_credentials(std::string text) {
  for (const auto& [secret, shown] : known().everywhere) replace_each(text, secret, shown, false);
  for (auto at = text.find("hf_"); at != std::string::npos; at = text.find("hf_", at + 1)) {
    const auto start = text.begin() + static_cast<std::ptrdiff_t>(at);
    const auto end = std::find_if_not(start + 3, text.end(), [](unsigned char c) { return std::isalnum(c) != 0; });
    if (end - start >= kShortestHubToken) text.replace(start, end, kHidden);
  }
  return text;
}

std::string log_without_credentials(std::string text) {
  for (const auto& secret : known().in_logs) replace_each(text, secret, kHidden, secret.size() < kShortestSecret);
  return without_credentials(std::move(text));
}

std::string without_secrets_in_command(std::string command) {
  const auto original = command;
  for (const auto& [lead, value] : find_secrets(original)) {
    if (!referred_to(value))
      replace_each(command, std::string(lead).append(value), std::string(lead).append(kHidden), false);
  }
  return command;
}

void keep_end(std::string& log, std::size_t bytes) {
  if (log.size() <= bytes) return;
  const auto cut = log.size() - bytes;
  log.replace(0, std::min(log.find_first_of(" \t\r\n\"',", cut), cut + bytes / 2), "…");
}

}  // namespace wisdom::record
