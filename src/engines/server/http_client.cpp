#include "http_client.hpp"

#include <array>

#include <fmt/format.h>
#include <poll.h>
#include <sys/epoll.h>

#include "wisdom/core/unicode.hpp"
#include "wisdom/protocol/server.hpp"

namespace wisdom::server {
namespace {

/// How often requests are asked whether they have waited for too long.
constexpr Duration kSweep = std::chrono::milliseconds(100);
constexpr long kMostConnections = 8192;
/// Of sockets in one go, so that a request which falls due meanwhile isn't kept waiting.
constexpr int kMostEvents = 8;

std::string api_key() {
  const char* value = std::getenv(protocol::kApiKeyVariable);
  std::string key(trim(value != nullptr ? value : ""));
  if (std::ranges::all_of(key, [](char letter) { return letter >= ' ' && letter <= '~'; })) return key;
  throw Error(Fault::input, fmt::format("cannot use {}", protocol::kApiKeyVariable),
              "it holds a line break, or a character outside ASCII", "Set it to the key alone.");
}

}  // namespace

HttpClient::HttpClient(Address address, std::optional<std::string> certificates)
    : address_(std::move(address)), certificates_(std::move(certificates)), sockets_(epoll_create1(EPOLL_CLOEXEC)) {
  if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK) pool_.reset(curl_multi_init());
  if (!pool_ || !sockets_) throw Error(Fault::input, "cannot talk to the server", "libcurl failed to start");
  curl_multi_setopt(pool_.get(), CURLMOPT_SOCKETFUNCTION, &HttpClient::on_socket);
  curl_multi_setopt(pool_.get(), CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(pool_.get(), CURLMOPT_TIMERFUNCTION, &HttpClient::on_timer);
  curl_multi_setopt(pool_.get(), CURLMOPT_TIMERDATA, this);
  curl_multi_setopt(pool_.get(), CURLMOPT_MAXCONNECTS, kMostConnections);
  // libcurl would otherwise ask before it sends a long body, which takes a round trip.
  std::vector<std::string> headers{"Content-Type: application/json", "Expect:"};
  if (const auto key = api_key(); !key.empty()) headers.push_back("Authorization: Bearer " + key);
  for (const auto& header : headers) headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
}

HttpClient::~HttpClient() {
  for (const auto& exchange : in_flight_) curl_multi_remove_handle(pool_.get(), exchange.handle());
}

int HttpClient::on_socket(CURL* /*easy*/, curl_socket_t socket, int wanted, void* self, void* /*known*/) {
  const int sockets = static_cast<HttpClient*>(self)->sockets_.get();
  epoll_event watched{
      .events = ((wanted & CURL_POLL_IN) != 0 ? EPOLLIN : 0U) | ((wanted & CURL_POLL_OUT) != 0 ? EPOLLOUT : 0U),
      .data = {.fd = socket}};
  if (wanted == CURL_POLL_REMOVE) {
    epoll_ctl(sockets, EPOLL_CTL_DEL, socket, nullptr);
  } else if (epoll_ctl(sockets, EPOLL_CTL_ADD, socket, &watched) != 0) {
    epoll_ctl(sockets, EPOLL_CTL_MOD, socket, &watched);
  }
  return 0;
}

int HttpClient::on_timer(CURLM* /*pool*/, long milliseconds, void* self) {
  static_cast<HttpClient*>(self)->timer_ =
      milliseconds < 0 ? Clock::time_point::max() : Clock::now() + std::chrono::milliseconds(milliseconds);
  return 0;
}

void HttpClient::act(curl_socket_t socket, int events) {
  if (socket == CURL_SOCKET_TIMEOUT) timer_ = Clock::time_point::max();
  int running = 0;
  curl_multi_socket_action(pool_.get(), socket, events, &running);
}

void HttpClient::send(HttpRequest request, std::size_t number) {
  const auto url = address_.url_of(request.path);
  auto& exchange = in_flight_.emplace_back(std::move(request), number);
  auto* easy = exchange.handle();
  curl_easy_setopt(easy, CURLOPT_URL, url.c_str());
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  // A connection for each request in flight, as most clients have.
  curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "wisdom-bench");
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers_.get());
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  if (certificates_) curl_easy_setopt(easy, CURLOPT_CAINFO, certificates_->c_str());
  if (address_.is_loopback()) curl_easy_setopt(easy, CURLOPT_PROXY, "");
  curl_multi_add_handle(pool_.get(), easy);
  exchange.begin();
  act(CURL_SOCKET_TIMEOUT, 0);
}

void HttpClient::collect(Exchanges& ended) {
  const auto take = [&](Exchanges::iterator exchange) {
    curl_multi_remove_handle(pool_.get(), exchange->handle());
    ended.splice(ended.end(), in_flight_, exchange);
  };
  for (int left = 0; const auto* message = curl_multi_info_read(pool_.get(), &left);) {
    const auto exchange = std::ranges::find(in_flight_, message->easy_handle, &Exchange::handle);
    exchange->end(message->data.result);
    take(exchange);
  }
  const auto now = Clock::now();
  if (now < next_sweep_) return;
  next_sweep_ = now + kSweep;
  for (auto next = in_flight_.begin(); next != in_flight_.end();) {
    if (const auto exchange = next++; exchange->give_up(now)) take(exchange);
  }
}

HttpClient::Exchanges HttpClient::wait(Clock::time_point until) {
  Exchanges ended;
  for (collect(ended); ended.empty();) {
    // `epoll_wait` by itself counts in whole milliseconds.
    const auto left = std::max<Duration>(std::min({until, timer_, next_sweep_}) - Clock::now(), {});
    const timespec longest{left.count() / 1'000'000'000, left.count() % 1'000'000'000};
    pollfd any{sockets_.get(), POLLIN};
    std::array<epoll_event, kMostEvents> events{};
    const int count = ppoll(&any, 1, &longest, nullptr) > 0 ? epoll_wait(any.fd, events.data(), kMostEvents, 0) : 0;
    for (const auto& event : std::span(events).first(static_cast<std::size_t>(std::max(count, 0))))
      act(event.data.fd, 0);
    if (Clock::now() >= timer_) act(CURL_SOCKET_TIMEOUT, 0);
    collect(ended);
    if (Clock::now() >= until) break;
  }
  return ended;
}

}  // namespace wisdom::server
