#include "environment.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <initializer_list>

#include <fmt/format.h>
#include <strings.h>

#include "wisdom/hub/credentials.hpp"

namespace wisdom::hub::environment {
namespace {

constexpr double kDefaultTimeoutSeconds = 10;
// People set huge values to mean "never", and those would overflow the clock.
constexpr double kMaxTimeoutSeconds = 86'400;
constexpr std::size_t kMaxTokenBytes = 1U << 14U;

/// The first of these variables that is set and not empty.
std::optional<std::string> variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') return value;
  }
  return std::nullopt;
}

bool flag(std::initializer_list<const char*> names) {
  const auto value = variable(names).value_or("");
  return std::ranges::any_of(std::array{"1", "on", "yes", "true"},
                             [&](const char* word) { return strcasecmp(value.c_str(), word) == 0; });
}

/// Expands `~`, `$NAME` and `${NAME}`. As in Python, a variable that isn't set stays as written.
fs::path expand(std::string text) {
  if (text == "~" || text.starts_with("~/")) text.replace(0, 1, "${HOME}");
  for (auto at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
    const std::size_t braces = text[at + 1] == '{' ? 1 : 0;
    const auto start = at + 1 + braces;
    auto end = start;
    while (std::isalnum(static_cast<unsigned char>(text[end])) || text[end] == '_') ++end;
    const char* value = std::getenv(text.substr(start, end - start).c_str());
    if (value == nullptr || (braces == 1 && text[end] != '}')) {
      at = end;
      continue;
    }
    text.replace(at, end + braces - at, value);
    at += std::string_view(value).size();
  }
  return text;
}

fs::path home() {
  const auto folder = variable({"HF_HOME"});
  return folder ? expand(*folder) : user_cache_folder() / "huggingface";
}

std::string clean_token(std::string text) {
  std::erase_if(text, [](char letter) { return letter == '\r' || letter == '\n'; });
  text.erase(0, text.find_first_not_of(" \t"));
  text.erase(text.find_last_not_of(" \t") + 1);
  return text;
}

fs::path token_file() {
  const auto path = variable({"HF_TOKEN_PATH"});
  return path ? expand(*path) : home() / "token";
}

/// A file that can't be read, as in another user's HF_HOME, must not stand in the way of public models.
std::string read_token(const fs::path& path) {
  std::ifstream file(path);
  std::string saved(kMaxTokenBytes, '\0');
  file.read(saved.data(), std::ssize(saved));
  saved.resize(static_cast<std::size_t>(file.gcount()));
  return clean_token(saved);
}

Duration timeout(const char* name) {
  double seconds = kDefaultTimeoutSeconds;
  if (const auto text = variable({name})) {
    char* end = nullptr;
    seconds = std::strtod(text->c_str(), &end);
    if (*end != '\0' || !(seconds > 0)) {
      throw Error(Fault::input, fmt::format("cannot use {}={}", name, *text), "it is not a number of seconds above 0",
                  "Set it to such a number, or unset it.");
    }
  }
  return std::chrono::ceil<Duration>(std::chrono::duration<double>(std::min(seconds, kMaxTimeoutSeconds)));
}

}  // namespace

fs::path cache_folder() {
  const auto folder = variable({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"});
  return fs::absolute(folder ? expand(*folder) : home() / "hub");
}

bool offline() { return flag({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}); }

bool symlinks_disabled() { return flag({"HF_HUB_DISABLE_SYMLINKS"}); }

std::string endpoint() { return variable({"HF_ENDPOINT"}).value_or("https://huggingface.co"); }

std::string token() {
  if (flag({"HF_HUB_DISABLE_IMPLICIT_TOKEN"})) return {};
  auto given = clean_token(variable({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}).value_or(""));
  if (!given.empty()) return given;
  return read_token(token_file());
}

std::string token_source() {
  for (const char* name : {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}) {
    if (const auto given = variable({name})) return clean_token(*given).empty() ? token_file().string() : name;
  }
  return token_file().string();
}

Duration etag_timeout() { return timeout("HF_HUB_ETAG_TIMEOUT"); }

Duration download_timeout() { return timeout("HF_HUB_DOWNLOAD_TIMEOUT"); }

Certificates certificates() {
  const auto bundle = variable({"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"});
  if (std::error_code ignored; bundle && fs::is_directory(*bundle, ignored)) return {.folder = bundle};
  return {.file = bundle, .folder = variable({"SSL_CERT_DIR"})};
}

}  // namespace wisdom::hub::environment

std::vector<std::string> wisdom::hub::credentials() {
  using namespace environment;
  std::vector found{clean_token(variable({"HF_TOKEN"}).value_or("")),
                    clean_token(variable({"HUGGING_FACE_HUB_TOKEN"}).value_or(""))};
  const auto address = endpoint();
  if (const auto start = address.find("//"), end = address.rfind('@'); start < end && end != std::string::npos) {
    found.push_back(address.substr(start + 2, end - start - 2));
  }
  try {
    // A pipe could be read only once.
    if (fs::is_regular_file(token_file())) found.push_back(read_token(token_file()));
  } catch (const std::runtime_error&) {
    return found;  // This user has no home, or may not look into it.
  }
  return found;
}
