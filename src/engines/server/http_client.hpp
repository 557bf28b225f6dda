#pragma once

#include <list>

#include "address.hpp"
#include "exchange.hpp"
#include "wisdom/core/files.hpp"

namespace wisdom::server {

/// Any number of requests in flight to one server, on one thread, over connections that are kept alive.
class HttpClient {
 public:
  using Exchanges = std::list<Exchange>;

  HttpClient(Address address, std::optional<std::string> certificates);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  void send(HttpRequest request, std::size_t number = 0);
  /// Returns as soon as any have ended, with those.
  [[nodiscard]] Exchanges wait(Clock::time_point until);

  [[nodiscard]] const Exchanges& in_flight() const { return in_flight_; }

 private:
  static int on_socket(CURL* easy, curl_socket_t socket, int wanted, void* self, void* known);
  static int on_timer(CURLM* pool, long milliseconds, void* self);
  void act(curl_socket_t socket, int events);
  void collect(Exchanges& ended);

  Address address_;
  std::optional<std::string> certificates_;
  Descriptor sockets_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  Clock::time_point timer_ = Clock::time_point::max();
  Clock::time_point next_sweep_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> pool_{nullptr, curl_multi_cleanup};
  Exchanges in_flight_;
};

}  // namespace wisdom::server
