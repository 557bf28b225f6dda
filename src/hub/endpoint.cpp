#include "endpoint.hpp"

#include <algorithm>
#include <cctype>
#include <memory>

#include <curl/curl.h>
#include <fmt/format.h>

#include "environment.hpp"

namespace wisdom::hub {
namespace {

/// Parsed by libcurl, so that it can't mean one host to us and another to libcurl.
class Url {
 public:
  explicit Url(const std::string& text) { curl_url_set(url_.get(), CURLUPART_URL, text.c_str(), 0); }

  /// Empty where it is absent, or the URL is malformed.
  [[nodiscard]] std::string part(CURLUPart which, unsigned flags = 0) const {
    char* text = nullptr;
    if (curl_url_get(url_.get(), which, &text, flags) != CURLUE_OK) return {};
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return text;
  }

  [[nodiscard]] std::string origin() const {
    const auto port = part(CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    return fmt::format("{}://{}{}{}", part(CURLUPART_SCHEME), part(CURLUPART_HOST), port.empty() ? "" : ":", port);
  }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), curl_url_cleanup};
};

std::string percent_encode(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = (byte < 0x80 && std::isalnum(byte)) || kept.find(letter) != std::string_view::npos;
    encoded += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

}  // namespace

bool Endpoint::serves(const std::string& url) const { return Url(url).origin() == origin; }

bool Endpoint::may_see_token(const std::string& url) const {
  const auto target = Url(url).origin();
  return !token.empty() && !token_refused &&
         (target == origin || target == "https://huggingface.co" || target == "https://hf.co");
}

std::string Endpoint::file_url(const std::string& repo, const std::string& revision, const std::string& name) const {
  return fmt::format("{}{}/{}/resolve/{}/{}", origin, path, repo, percent_encode(revision, "-._~"),
                     percent_encode(name, "-._~/"));
}

std::string Endpoint::listing_url(const std::string& repo, const std::string& revision) const {
  return fmt::format("{}{}/api/models/{}/revision/{}", origin, path, repo, percent_encode(revision, "-._~"));
}

std::string Endpoint::fit_to_show(std::string text) const {
  constexpr std::string_view kMark = "[token]";
  for (const auto& secret : {token, password, user}) {
    if (secret.empty()) continue;
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + kMark.size())) {
      text.replace(at, secret.size(), kMark);
    }
  }
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text.substr(0, 300);
}

Endpoint read_endpoint() {
  const Url url(environment::endpoint());
  auto path = url.part(CURLUPART_PATH);
  path.erase(path.find_last_not_of('/') + 1);
  // An "@" in the path is the end of a password with a slash in it, whose start would pass for the host.
  const auto scheme = url.part(CURLUPART_SCHEME);
  if ((scheme != "https" && scheme != "http") || path.find('@') != std::string::npos) {
    throw Error(Fault::input, "cannot use HF_ENDPOINT", "it is not a well-formed http:// or https:// address",
                "Mend it, or unset it to use huggingface.co.");
  }
  return {.origin = url.origin(),
          .path = path,
          .user = url.part(CURLUPART_USER, CURLU_URLDECODE),
          .password = url.part(CURLUPART_PASSWORD, CURLU_URLDECODE),
          .token = environment::token()};
}

}  // namespace wisdom::hub
