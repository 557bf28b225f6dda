#pragma once

#include "http_client.hpp"
#include "server_process.hpp"
#include "wisdom/protocol/messages.hpp"

namespace wisdom::server {

/// A server that we start or find running, from its start until it says that it is ready. Each wait tells the front end
/// what it is for, and throws `Trouble` once it has been too long.
class Server {
 public:
  /// Returns once it listens.
  Server(const protocol::ServerPlan& plan, const Settings& settings);

  void await_ready();
  /// Ends the stage that began when it listened.
  void report_ready();

  /// The one exchange of this request, once it has ended.
  [[nodiscard]] HttpClient::Exchanges ask(HttpRequest request);
  /// The same, but asks again for as long as the server says that it is still loading.
  [[nodiscard]] HttpClient::Exchanges ask_patiently(const HttpRequest& request);
  /// Empty unless the server has that endpoint, and answers it with JSON.
  [[nodiscard]] std::optional<Json> look_up(const HttpRequest& request);

  /// Exits if the server has.
  void check_alive(Duration time = {}) const;
  /// For the message of a case that times out meanwhile.
  void tell_waiting(const std::string& state);

  /// Of the address, the part before "/v1".
  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] HttpClient& client() { return client_; }
  /// How much of its waits a client that polled without a pause would have saved, so far.
  [[nodiscard]] Duration take_overslept() { return std::exchange(overslept_, {}); }

 private:
  void await_listening();
  [[nodiscard]] HttpClient::Exchanges poll(const HttpRequest& request, bool (*is_loading)(const Exchange&));
  void check_waited(const std::string& state, Duration longest) const;

  const Settings& settings_;
  int port_;
  Address address_;
  std::string root_;
  HttpClient client_;
  std::optional<ServerProcess> process_;
  Clock::time_point begun_, listening_, told_;
  Duration overslept_{};
  bool ready_ = false;
};

}  // namespace wisdom::server
