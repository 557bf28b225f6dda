#include "exchange.hpp"

#include <fmt/format.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/protocol/server.hpp"

namespace wisdom::server {
namespace {

constexpr std::size_t kShownBytes = 300;
/// After "[DONE]", for the reply to end, so that its connection can be used again.
constexpr Duration kTimeToEnd = std::chrono::milliseconds(500);

/// On one line, and cut between words, since a part of a secret could not be recognised.
std::string start_of(std::string_view body) {
  std::string text(trim(body).substr(0, kShownBytes + 1));
  std::ranges::replace_if(text, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
  if (text.size() > kShownBytes) text.erase(text.find_last_of(" \"',<>") + 1).append("…");
  return text.empty() ? "its body is empty" : printable(text);
}

std::string advice_for(long status) {
  if (status == 401 || status == 403) {
    const auto* variable = protocol::kApiKeyVariable;
    return std::getenv(variable) != nullptr ? fmt::format("It refuses the key in {}.", variable)
                                            : fmt::format("Put its key in {}.", variable);
  }
  if (status == 404 || status == 405 || status == 501)
    return "Check --url, --model and --api, which is chat unless you name another, such as embeddings.";
  if (status == 429) return "It limits its clients. Raise that limit, or add --idle.";
  if (status / 100 == 3) return "No redirect is followed. Give the final address with --url.";
  return status / 100 == 4 ? "Check --api, --model and any --body." : "Its log may say why.";
}

}  // namespace

Exchange::Exchange(HttpRequest request, std::size_t number) : request_(std::move(request)), number_(number) {
  if (!easy_) throw std::bad_alloc();
  curl_easy_setopt(handle(), CURLOPT_WRITEFUNCTION, &Exchange::on_body);
  curl_easy_setopt(handle(), CURLOPT_WRITEDATA, this);
  if (!request_.body) return;
  curl_easy_setopt(handle(), CURLOPT_POSTFIELDS, request_.body->data());
  curl_easy_setopt(handle(), CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body->size()));
}

std::size_t Exchange::on_body(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
  auto& exchange = *static_cast<Exchange*>(self);
  try {
    exchange.receive({bytes, count});
    return count;
  } catch (const Trouble& trouble) {
    exchange.trouble_ = trouble;
  } catch (const std::exception& error) {  // It must not unwind through C.
    exchange.trouble_ = exchange.wrong(error.what(), "");
  }
  return CURL_WRITEFUNC_ERROR;
}

void Exchange::receive(std::string_view bytes) {
  last_heard_ = Clock::now();
  if (!stream_ || body_.size() <= kShownBytes) body_ += bytes;
  received_bytes_ += bytes.size();
  if (received_bytes_ > request_.most_bytes)
    throw wrong("more than the limit of " + format_bytes(request_.most_bytes), "Check --url and --api.");
  // By its first letter, since servers that stream don't all say so.
  if (const auto start = kind_known_ ? "" : trim(body_); !start.empty()) {
    kind_known_ = true;
    const bool is_field = std::string_view("deir:").find(start.front()) != std::string_view::npos;
    if (request_.most_chunks > 0 && status() / 100 == 2 && is_field) stream_.emplace();
    bytes = body_;
  }
  if (!stream_) return;
  if (const auto event = stream_->add(bytes, last_heard_)) {
    throw Trouble(fmt::format("the server broke off its answer to {} {}", name(), progress()), start_of(*event),
                  "Its log may say why.");
  }
  if (stream()->chunks > request_.most_chunks) {
    throw wrong(fmt::format("a stream that had no end after {} chunks", request_.most_chunks),
                "It ignores max_tokens. If it has another key for that, add it with --body.");
  }
}

void Exchange::end(CURLcode code) {
  const bool done = stream_ && stream()->done;
  ended_ = done ? *stream()->done : Clock::now();
  code_ = done ? CURLE_OK : code;
}

bool Exchange::give_up(Clock::time_point now) {
  if (stream_ && stream()->done) {
    if (now - *stream()->done < kTimeToEnd) return false;
  } else if (request_.patience && now - sent_ > *request_.patience) {
    trouble_.emplace("the server gave no whole answer within " + format_duration(*request_.patience), state(),
                     "If it is only slow, set --timeout.", true);
  } else if (request_.longest_silence && stream_ && stream()->chunks > 0 &&
             now - stream()->last_text > *request_.longest_silence) {
    trouble_.emplace("the server stalled for " + format_duration(*request_.longest_silence), state(),
                     "If it is only slow, set --timeout.", true);
  } else {
    return false;
  }
  end(CURLE_OPERATION_TIMEDOUT);
  return true;
}

long Exchange::status() const {
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  return status;
}

std::optional<std::string> Exchange::header(const char* name) const {
  curl_header* found = nullptr;
  if (curl_easy_header(handle(), name, 0, CURLH_HEADER, -1, &found) != CURLHE_OK) return std::nullopt;
  return found->value;
}

std::string Exchange::name() const { return fmt::format("{} {}", request_.body ? "POST" : "GET", request_.path); }

std::string Exchange::progress() const {
  const auto chunks = stream_ ? counted(static_cast<std::size_t>(stream()->chunks), "chunk") + " of text" : "";
  return fmt::format("after status {} and {}", status(), stream_ ? chunks : counted(received_bytes_, "byte"));
}

std::string Exchange::state() const {
  if (code_ != CURLE_OK && status() == 0) return fmt::format("{} failed: {}", name(), curl_easy_strerror(code_));
  if (status() == 0) return name() + " has no answer yet";
  if (ended_ == Clock::time_point()) return fmt::format("{} has no end {}: {}", name(), progress(), start_of(body_));
  return fmt::format("{} is answered with status {}: {}", name(), status(), start_of(body_));
}

Trouble Exchange::wrong(std::string_view fault, std::string_view advice) const {
  return {
      fmt::format("the server answered {} with status {}{}{}", name(), status(), fault.empty() ? "" : " and ", fault),
      start_of(body_), advice};
}

std::optional<Trouble> Exchange::trouble() const {
  if (status() != 0 && status() / 100 != 2) return wrong("", advice_for(status()));
  if (trouble_) return trouble_;
  // Not libcurl's longer message, which can quote a password.
  if (code_ != CURLE_OK && status() == 0)
    return Trouble("the server gave no answer to " + name(), curl_easy_strerror(code_),
                   "Its log may say why. If it never answers, check --url.");
  if (code_ == CURLE_OK && (!stream_ || stream()->done || stream()->finish_reason)) return std::nullopt;
  return Trouble(fmt::format("the server cut its answer to {} short, {}", name(), progress()), start_of(body_),
                 "Its log may say why.");
}

Json Exchange::json() const {
  if (auto found = trouble()) throw std::move(*found);
  auto reply = as_json(with_nulls(body_));
  if (!reply) {
    throw trim(body_).starts_with('<')
        ? wrong("HTML in place of JSON", "Check --url: this may be the page of a proxy or of a login.")
        : wrong("no JSON", "Check --url and --api. Under --api json, ask for no stream.");
  }
  if (is_error(*reply))
    throw wrong("an error", "Its log may say why. If it never answers, check --api, --model and any --body.");
  return std::move(*reply);
}

}  // namespace wisdom::server
