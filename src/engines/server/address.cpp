#include "address.hpp"

#include <cstring>
#include <memory>

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/format.h>
#include <netdb.h>
#include <sys/socket.h>

#include "wisdom/core/files.hpp"
#include "wisdom/core/unicode.hpp"

namespace wisdom::server {
namespace {

/// The kernel lets a socket connect to itself, where it happens to get the very port that nobody listens on yet.
bool reached_itself(const Descriptor& connection) {
  sockaddr_storage own{}, other{};
  socklen_t size = sizeof own;
  getsockname(connection.get(), reinterpret_cast<sockaddr*>(&own), &size);
  getpeername(connection.get(), reinterpret_cast<sockaddr*>(&other), &size);
  return std::ranges::equal(std::as_bytes(std::span(&own, 1)), std::as_bytes(std::span(&other, 1)));
}

}  // namespace

Address::Address(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (const auto code = curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0); code != CURLUE_OK) {
    throw Error(Fault::input, "cannot use --url", curl_url_strerror(code),
                "Give an address such as http://127.0.0.1:8000. In a password, write / as %2F and @ as %40.");
  }
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, flags);
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return std::string(text != nullptr ? text : "");
  };
  host_ = lower(part(CURLUPART_HOST));
  port_ = std::stoi(part(CURLUPART_PORT, CURLU_DEFAULT_PORT));
  path_ = part(CURLUPART_PATH);
  query_ = part(CURLUPART_QUERY);
  for (const auto which : {CURLUPART_PATH, CURLUPART_QUERY, CURLUPART_FRAGMENT})
    curl_url_set(parsed.get(), which, nullptr, 0);
  origin_ = part(CURLUPART_URL);
  origin_.pop_back();
}

std::string Address::url_of(std::string_view path) const {
  const bool has_query = path.find('?') != std::string_view::npos;
  return fmt::format("{}{}{}{}", origin_, path, query_.empty() ? "" : has_query ? "&" : "?", query_);
}

std::string Address::name() const { return fmt::format("{}:{}", host_, port_); }

bool Address::is_loopback() const {
  in_addr number{};
  if (inet_pton(AF_INET, host_.c_str(), &number) == 1)
    return number.s_addr == INADDR_ANY || ntohl(number.s_addr) >> 24U == IN_LOOPBACKNET;
  return host_ == "localhost" || host_.ends_with(".localhost") || host_ == "[::1]" || host_ == "[::]";
}

bool Address::accepts_connections() const {
  const auto host = host_.starts_with('[') ? host_.substr(1, host_.size() - 2) : host_;
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), std::to_string(port_).c_str(), &wanted, &found) != 0) return false;
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  for (const auto* place = found; place != nullptr; place = place->ai_next) {
    const Descriptor connection(socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const timeval longest{.tv_sec = 1};
    setsockopt(connection.get(), SOL_SOCKET, SO_SNDTIMEO, &longest, sizeof longest);
    if (connect(connection.get(), place->ai_addr, place->ai_addrlen) == 0) return !reached_itself(connection);
  }
  return false;
}

int free_port() {
  const Descriptor holder(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in place{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof place;
  if (bind(holder.get(), reinterpret_cast<sockaddr*>(&place), size) != 0 ||
      getsockname(holder.get(), reinterpret_cast<sockaddr*>(&place), &size) != 0)
    throw Error(Fault::input, "cannot find a free port on 127.0.0.1", errno_text());
  return ntohs(place.sin_port);
}

}  // namespace wisdom::server
