#include "reply.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "environment.hpp"

namespace wisdom::hub {
namespace {

constexpr const char* kCheckName =
    "Check the name, or the path if you meant a folder. A private model needs a token in HF_TOKEN.";

struct Diagnosis {
  std::string_view meaning;
  std::string advice;
};

Diagnosis diagnose(const Reply& reply, const Endpoint& endpoint) {
  const auto code = reply.header("x-error-code");
  if (code == "RevisionNotFound") {
    return {"the model has no such branch, tag or commit",
            "Check --revision. If the cache points at a commit that is gone, --revalidate moves it on."};
  }
  if (reply.status == 401 &&
      (endpoint.token_refused || reply.header("x-error-message").starts_with("Invalid credentials"))) {
    return {
        "the token is not valid or has expired, and without it there is no such model, or it is private or gated",
        fmt::format("The token came from {}. Replace it there, or run `hf auth login`.", environment::token_source())};
  }
  if (reply.status == 402)
    return {"the account has used up its allowance of downloads",
            "Wait for it to renew, raise it, or use another token."};
  if (code == "GatedRepo") {
    return {"the model is gated", "Ask for access on the model's page, and put your token in HF_TOKEN."};
  }
  if (code == "RepoNotFound" || reply.status == 401) return {"there is no such model, or it is private", kCheckName};
  if (reply.status == 403) return {"the model is not available, or not with this token", kCheckName};
  if (reply.status == 429) return {"too many requests", "Try again later. A token in HF_TOKEN raises the limit."};
  if (reply.worth_retrying()) return {"the hub is in trouble", "Try again later."};
  return {"that is not what a hub should answer", "Check HF_ENDPOINT and the proxy settings."};
}

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view key) {
  const auto at = text.find(key);
  return at == std::string_view::npos ? std::nullopt : leading_number(text.substr(at + key.size()));
}

}  // namespace

std::string Reply::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string() : found->second;
}

bool Reply::worth_retrying() const {
  if (breakdown) return breakdown->kind == Breakdown::Kind::connection;
  return std::ranges::count(std::array{408L, 429L, 500L, 502L, 503L, 504L}, status) > 0;
}

std::optional<std::uint64_t> Reply::hint_seconds() const {
  // RateLimit: "<bucket>";r=<requests left>;t=<seconds until more>
  auto limit = header("ratelimit");
  std::erase(limit, ' ');
  const auto reset = number_after(limit, ";t=");
  if (status == 429 && reset && number_after(limit, ";r=") == 0U) return reset;
  return leading_number(header("retry-after"));
}

std::optional<std::uint64_t> leading_number(std::string_view text) {
  std::uint64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

Error explain(const Reply& reply, const Endpoint& endpoint, std::string_view what) {
  if (reply.breakdown) {
    return {Fault::model_missing, what,
            fmt::format("the request to {} failed: {}", endpoint.origin, reply.breakdown->cause),
            reply.breakdown->kind == Breakdown::Kind::certificate
                ? "Name a file of the certificates to trust in REQUESTS_CA_BUNDLE."
                : "Check the network, HF_ENDPOINT and the proxy settings. `--model demo` needs no network."};
  }
  const auto [meaning, advice] = diagnose(reply, endpoint);
  auto cause = fmt::format("{} answered {}: {}", endpoint.origin, reply.status, meaning);
  if (const auto seconds = reply.hint_seconds()) cause += fmt::format("; it asks for a wait of {} s", *seconds);
  if (const auto message = reply.header("x-error-message"); !message.empty()) {
    cause += fmt::format(" (\"{}\")", endpoint.fit_to_show(message));
  }
  return {Fault::model_missing, what, cause, advice};
}

}  // namespace wisdom::hub
