#include "client.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "environment.hpp"
#include "names.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::hub {
namespace {

using namespace std::chrono_literals;

constexpr int kMaxRedirects = 10;
constexpr Duration kMaxConnect = 30s;
// The hub counts requests in windows of five minutes.
constexpr std::uint64_t kMaxHintSeconds = 300;

std::string bare_etag(const Reply& reply) {
  auto etag = reply.header(reply.headers.contains("x-linked-etag") ? "x-linked-etag" : "etag");
  if (etag.starts_with("W/")) etag.erase(0, 2);
  std::erase(etag, '"');
  return etag;
}

/// A missing or gated model is a 401 too, with a code of its own.
bool refuses_token(const Reply& reply) {
  const auto message = lower(reply.header("x-error-message"));
  return reply.status == 401 && (reply.header("x-error-code").empty() || message.starts_with("invalid credentials") ||
                                 message.find("expired") != std::string::npos);
}

}  // namespace

Client::Client(std::string repo, const RetryPolicy& retry_policy, Waiting waiting)
    : repo_(std::move(repo)), retry_policy_(retry_policy), waiting_(std::move(waiting)) {}

Answer Client::ask(const std::string& revision, const std::string& name, Effort effort) {
  const bool brief = effort == Effort::brief;
  const auto timeout = environment::etag_timeout();
  const Call call{.url = endpoint_.file_url(repo_, revision, name),
                  .connect_timeout = brief ? retry_policy_.brief_connect : kMaxConnect,
                  .silence_timeout = brief ? std::min(timeout, retry_policy_.brief_answer) : timeout};
  for (int failures = 1;; ++failures) {
    const auto reply = follow(call);
    if (reply.status == 200 || !reply.redirect.empty()) {
      const auto file = read_facts(reply, name);
      answered_ = true;
      return {.file = file, .commit = file.commit};
    }
    const auto code = reply.header("x-error-code");
    const auto commit = reply.header("x-repo-commit");
    if (code == "EntryNotFound" && is_commit(commit)) return {.commit = commit};
    if (code == "EntryNotFound" || (code.empty() && reply.status == 404)) return {};
    if (brief) throw explain(reply, endpoint_, cannot_get(name));
    back_off(reply, name, failures);
  }
}

FileList Client::list(const std::string& revision, Effort effort) {
  const std::string name = "the list of files";
  const bool brief = effort == Effort::brief;
  std::string body;
  const Receiver receiver{[&](const Reply& /*reply*/) { body.clear(); },
                          [&](std::string_view bytes) {
                            if (body.append(bytes).size() > kMaxConfigBytes) throw nonsense(name, "sent no end of it");
                          }};
  const Call call{.url = endpoint_.listing_url(repo_, revision),
                  .connect_timeout = brief ? retry_policy_.brief_connect : kMaxConnect,
                  .silence_timeout = brief ? retry_policy_.brief_answer : environment::download_timeout(),
                  .receiver = &receiver};
  for (int failures = 1;; ++failures) {
    const auto reply = follow(call);
    if (reply.status == 200) break;
    if (brief) throw explain(reply, endpoint_, cannot_get(name));
    back_off(reply, name, failures);
  }
  FileList files;
  try {
    const auto listing = as_json(body).value_or(Json());
    listing.at("sha").get_to(files.commit);
    for (const auto& file : listing.at("siblings")) file.at("rfilename").get_to(files.names.emplace_back());
  } catch (const Json::exception&) {
    throw nonsense(name, "gave no list of its files");
  }
  if (!is_commit(files.commit)) throw nonsense(name, "gave no valid commit");
  std::erase_if(files.names, [](const std::string& file) { return !stays_inside(file); });
  return files;
}

Reply Client::get(const RemoteFile& file, std::uint64_t first_byte, const Receiver& receiver) {
  // Each try starts at the hub, because the signed address that it redirects to expires.
  return follow({.url = endpoint_.file_url(repo_, file.commit, file.name),
                 .connect_timeout = kMaxConnect,
                 .silence_timeout = environment::download_timeout(),
                 .receiver = &receiver,
                 .first_byte = first_byte});
}

void Client::back_off(const Reply& reply, const std::string& name, int failures) {
  const auto hint = reply.hint_seconds();
  if (!reply.worth_retrying() || failures > retry_policy_.retries || hint.value_or(0) > kMaxHintSeconds) {
    throw explain(reply, endpoint_, cannot_get(name));
  }
  retried_ = true;
  const auto wait = retry_policy_.wait_unit * (hint ? static_cast<int>(*hint) + 1 : 1 << std::min(failures - 1, 3));
  if (waiting_) {
    waiting_(fmt::format("waiting {} to try again ({} of {}): {}", format_duration(wait), failures,
                         retry_policy_.retries, cause_of(explain(reply, endpoint_, cannot_get(name)).what())));
  }
  sleep_for(std::min<Duration>(wait, retry_policy_.deadline - awake_now()));
}

Error Client::nonsense(const std::string& name, std::string_view cause) const {
  return {Fault::model_missing, cannot_get(name), fmt::format("{} {}", endpoint_.origin, cause),
          "Try again. If it happens again, check HF_ENDPOINT and the proxy settings."};
}

Reply Client::follow(Call call) {
  call.deadline = retry_policy_.deadline;
  call.stalled = [&, limit = call.silence_timeout] {
    if (waiting_)
      waiting_(fmt::format("waiting for {} to send {}, for up to {}", endpoint_.origin, repo_, format_duration(limit)));
  };
  for (int hops = 0; hops <= kMaxRedirects; ++hops) {
    auto reply = http_.send(call, endpoint_);
    if (refuses_token(reply) && endpoint_.user.empty() && endpoint_.password.empty() &&
        endpoint_.may_see_token(call.url)) {
      endpoint_.token_refused = true;  // A public model needs none.
      reply = http_.send(call, endpoint_);
    }
    // A large file's facts are on the redirect to the host that stores it.
    const bool has_facts = call.receiver == nullptr && reply.headers.contains("x-linked-size");
    if (reply.redirect.empty() || has_facts) return reply;
    call.url = reply.redirect;
  }
  return {.breakdown = Breakdown{Breakdown::Kind::other, "too many redirects"}};
}

RemoteFile Client::read_facts(const Reply& reply, const std::string& name) const {
  const auto commit = reply.header("x-repo-commit");
  const auto etag = bare_etag(reply);
  auto size = leading_number(reply.header("x-linked-size"));
  if (!size && reply.redirect.empty()) size = leading_number(reply.header("content-length"));
  if (!is_commit(commit)) throw nonsense(name, "gave no valid commit");
  if (!is_etag(etag)) throw nonsense(name, "gave no valid checksum");
  return {.name = name, .commit = commit, .etag = etag, .size_bytes = size};
}

std::string Client::cannot_get(const std::string& name) const {
  // Until the hub has shown a file, the trouble is not with the one that happened to be asked for first.
  return answered_ ? fmt::format("cannot get {} of the model {}", name, repo_)
                   : fmt::format("cannot get the model {}", repo_);
}

}  // namespace wisdom::hub
