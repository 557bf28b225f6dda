#include "stand_in.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <mutex>
#include <span>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <httplib.h>
#include <openssl/evp.h>

#include "wisdom/core/json.hpp"

namespace wisdom::test {
namespace {

std::string etag_of(const std::string& name, const std::string& content) {
  const bool large = name.ends_with(".safetensors") || name.ends_with(".bin");
  const auto text = large ? content : fmt::format("blob {}{}{}", content.size(), '\0', content);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_Digest(text.data(), text.size(), digest.data(), &size, large ? EVP_sha256() : EVP_sha1(), nullptr);
  return fmt::format("\"{:02x}\"", fmt::join(std::span(digest).first(size), ""));
}

}  // namespace

struct StandIn::State {
  std::mutex mutex;
  std::string commit;
  std::map<std::string, std::string> files;
  bool error_codes = true;
  std::vector<Mishap> mishaps;
  std::vector<Seen> requests;

  std::promise<void> closing;
  std::shared_future<void> closed = closing.get_future();
  httplib::Server server;
  int port = 0;
  std::thread thread;

  Mishap take_mishap(const std::string& method, const std::string& name) {
    for (auto& mishap : mishaps) {
      if (mishap.method != method || mishap.name != name || mishap.times == 0) continue;
      --mishap.times;
      return mishap;
    }
    return {};
  }

  void send(const std::string& content, const Mishap& mishap, httplib::Response& response) const {
    response.set_content_provider(
        content.size(), "application/octet-stream",
        [content, mishap, until = closed](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
          sink.write(content.data() + offset, std::min(length, mishap.cut_after.value_or(length)));
          if (mishap.stalls) until.wait();
          return !mishap.cut_after;
        });
  }

  void answer(const httplib::Request& request, httplib::Response& response) {
    std::unique_lock lock(mutex);
    const std::string name = request.matches[2];
    requests.push_back({request.method, request.target, request.matches[1], name,
                        request.get_header_value("Authorization"), request.get_header_value("Range"),
                        request.remote_port});
    const auto mishap = take_mishap(request.method, name);
    auto headers = mishap.headers;
    if (const auto file = files.find(name); file != files.end()) {
      headers.insert({{"X-Repo-Commit", commit}, {"ETag", etag_of(name, file->second)}});
      if (mishap.status == 0) send(mishap.content.value_or(file->second), mishap, response);
      if (mishap.ignores_range) const_cast<httplib::Request&>(request).ranges.clear();
    } else if (mishap.status == 0) {
      response.status = 404;
      if (error_codes) headers.insert({{"X-Repo-Commit", commit}, {"X-Error-Code", "EntryNotFound"}});
    }
    if (mishap.status != 0) response.status = mishap.status;
    for (const auto& [key, value] : headers) response.set_header(key, value);
    lock.unlock();
    if (mishap.stalls && !mishap.cut_after) closed.wait();
  }
};

StandIn::StandIn() : state_(std::make_unique<State>()) {
  auto& server = state_->server;
  server.Get(".*/resolve/(refs/pr/[0-9]+|[^/]+)/(.+)",
             [this](const httplib::Request& request, httplib::Response& reply) { state_->answer(request, reply); });
  server.Get("/api/models/.*/revision/.*", [this](const httplib::Request& request, httplib::Response& reply) {
    const std::scoped_lock lock(state_->mutex);
    state_->requests.push_back({request.method, request.target});
    Json listing{{"sha", state_->commit}};
    for (const auto& file : state_->files) listing["siblings"].push_back({{"rfilename", file.first}});
    reply.set_content(listing.dump(), "application/json");
  });
  server.set_tcp_nodelay(true);
  state_->port = server.bind_to_any_port("127.0.0.1");
  state_->thread = std::thread([&server] { server.listen_after_bind(); });
  server.wait_until_ready();
}

StandIn::~StandIn() {
  state_->closing.set_value();
  state_->server.stop();
  state_->thread.join();
}

std::string StandIn::url() const { return fmt::format("http://127.0.0.1:{}", state_->port); }

void StandIn::publish(const std::string& commit, const std::map<std::string, std::string>& files) {
  const std::scoped_lock lock(state_->mutex);
  state_->commit = commit;
  state_->files = files;
}

void StandIn::omit_error_codes() {
  const std::scoped_lock lock(state_->mutex);
  state_->error_codes = false;
}

void StandIn::plan(const Mishap& mishap) {
  const std::scoped_lock lock(state_->mutex);
  state_->mishaps.push_back(mishap);
}

std::vector<Seen> StandIn::take_requests() {
  const std::scoped_lock lock(state_->mutex);
  return std::exchange(state_->requests, {});
}

ClosedPort::ClosedPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(socket_.get(), generic, size) != 0 || getsockname(socket_.get(), generic, &size) != 0) {
    throw std::runtime_error(errno_text());
  }
  url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
}

}  // namespace wisdom::test
