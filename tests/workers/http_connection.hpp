#pragma once

#include <array>
#include <optional>
#include <string>

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "wisdom/core/files.hpp"

/// As little of HTTP as test_server needs. A library would not let it break the rules, nor tell when each byte leaves.
namespace wisdom::test {

struct HttpMessage {
  std::string path, head, body;
};

class HttpConnection {
 public:
  explicit HttpConnection(Descriptor socket) : socket_(std::move(socket)) {
    const int yes = 1;
    setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  }

  /// Empty once the client has left.
  std::optional<HttpMessage> receive() {
    while (bytes_.find("\r\n\r\n") == std::string::npos) {
      if (!read_more()) return std::nullopt;
    }
    HttpMessage message{.head = bytes_.substr(0, bytes_.find("\r\n\r\n") + 4)};
    const auto path = message.head.find(' ') + 1;
    message.path = message.head.substr(path, message.head.find_first_of(" ?", path) - path);
    const std::string header = "Content-Length: ";
    const auto place = message.head.find(header);
    const auto length = place == std::string::npos ? 0 : std::stoul(message.head.substr(place + header.size()));
    while (bytes_.size() < message.head.size() + length) {
      if (!read_more()) return std::nullopt;
    }
    message.body = bytes_.substr(message.head.size(), length);
    bytes_.erase(0, message.head.size() + length);
    return message;
  }

  void reply(int status, std::string_view body, std::string_view headers = "") {
    write(fmt::format("HTTP/1.1 {} Said\r\n{}Content-Length: {}\r\n\r\n{}", status, headers, body.size(), body));
  }
  void begin_stream() {
    write("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
  }
  /// An empty one ends the stream.
  void chunk(std::string_view text) { write(fmt::format("{:x}\r\n{}\r\n", text.size(), text)); }
  void close() { socket_ = Descriptor(); }
  [[nodiscard]] bool is_open() const { return static_cast<bool>(socket_); }

 private:
  bool read_more() {
    std::array<char, 4096> block{};
    const auto count = TEMP_FAILURE_RETRY(read(socket_.get(), block.data(), block.size()));
    if (count > 0) bytes_.append(block.data(), static_cast<std::size_t>(count));
    return count > 0;
  }

  void write(std::string_view text) {
    if (send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL) < std::ssize(text)) close();
  }

  Descriptor socket_;
  std::string bytes_;
};

/// On 127.0.0.1. Port 0 is any that is free.
class Listener {
 public:
  explicit Listener(int port) {
    const int yes = 1;
    setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    place_.sin_port = htons(static_cast<std::uint16_t>(port));
    socklen_t size = sizeof place_;
    auto* address = reinterpret_cast<sockaddr*>(&place_);
    if (bind(socket_.get(), address, size) != 0 || listen(socket_.get(), SOMAXCONN) != 0)
      throw std::runtime_error("cannot listen: " + errno_text());
    getsockname(socket_.get(), address, &size);
  }

  [[nodiscard]] int port() const { return ntohs(place_.sin_port); }
  [[nodiscard]] HttpConnection accept() const {
    return HttpConnection(Descriptor(::accept(socket_.get(), nullptr, nullptr)));
  }

 private:
  Descriptor socket_{socket(AF_INET, SOCK_STREAM, 0)};
  sockaddr_in place_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

}  // namespace wisdom::test
