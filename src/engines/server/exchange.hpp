#pragma once

#include <memory>
#include <stdexcept>

#include <curl/curl.h>

#include "event_stream.hpp"

namespace wisdom::server {

/// What a server did in place of answering.
struct Trouble : Error {
  Trouble(std::string brief, std::string_view cause, std::string_view advice, bool too_slow = false)
      : Error(Fault::input, brief, cause, advice), headline(std::move(brief)), timed_out(too_slow) {}

  std::string headline;
  bool timed_out;
};

struct HttpRequest {
  std::string path;
  std::optional<std::string> body;  ///< JSON. With one the request is a POST.
  std::size_t most_bytes = 16'000'000;
  int most_chunks = 0;  ///< Of text. Above 0, the reply may be a stream.
  std::optional<Duration> patience;
  std::optional<Duration> longest_silence;  ///< Once a stream has begun.
};

/// One request, and what has come of it so far.
class Exchange {
 public:
  Exchange(HttpRequest request, std::size_t number);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() = default;

  [[nodiscard]] CURL* handle() const { return easy_.get(); }
  /// The caller's own.
  [[nodiscard]] std::size_t number() const { return number_; }

  void begin() { sent_ = last_heard_ = Clock::now(); }
  void end(CURLcode code);
  /// True, and then it has ended, if it has waited for too long.
  [[nodiscard]] bool give_up(Clock::time_point now);

  [[nodiscard]] Clock::time_point sent() const { return sent_; }
  [[nodiscard]] Clock::time_point ended() const { return ended_; }
  /// 0 without one.
  [[nodiscard]] long status() const;
  [[nodiscard]] bool was_refused() const {
    return code_ == CURLE_COULDNT_CONNECT || code_ == CURLE_COULDNT_RESOLVE_HOST;
  }
  /// Whether the connection failed, as it does when a server dies.
  [[nodiscard]] bool broke_down() const { return code_ != CURLE_OK && !trouble_; }
  /// Of a stream, only its start.
  [[nodiscard]] const std::string& body() const { return body_; }
  /// Null unless the reply is one.
  [[nodiscard]] const Generated* stream() const { return stream_ ? &stream_->generated() : nullptr; }
  [[nodiscard]] std::optional<std::string> header(const char* name) const;

  /// "POST /v1/completions was answered with status 503: Loading model"
  [[nodiscard]] std::string state() const;
  /// Empty if the reply is whole, and its status one of success.
  [[nodiscard]] std::optional<Trouble> trouble() const;
  /// For a whole reply that isn't what was asked for.
  [[nodiscard]] Trouble wrong(std::string_view fault, std::string_view advice) const;
  /// Throws `Trouble` unless that is what the reply is.
  [[nodiscard]] Json json() const;

 private:
  static std::size_t on_body(char* bytes, std::size_t one, std::size_t count, void* self);
  void receive(std::string_view bytes);
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::string progress() const;

  HttpRequest request_;
  std::size_t number_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
  Clock::time_point sent_, last_heard_, ended_;
  CURLcode code_ = CURLE_OK;
  std::size_t received_bytes_ = 0;
  std::string body_;
  bool kind_known_ = false;
  std::optional<EventStream> stream_;
  std::optional<Trouble> trouble_;
};

}  // namespace wisdom::server
