#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wisdom/core/files.hpp"

namespace wisdom::test {

using Headers = std::map<std::string, std::string>;

/// How the stand-in mistreats a request.
struct Mishap {
  std::string method;
  std::string name;
  int times = 1;
  int status = 0;                        ///< Answered in place of the file.
  Headers headers;                       ///< These replace the usual ones.
  std::optional<std::string> content;    ///< Sent in place of the file's.
  std::optional<std::size_t> cut_after;  ///< Bytes of the body, before the connection is closed.
  bool stalls = false;                   ///< Falls silent at the cut, or without a cut before answering.
  bool ignores_range = false;
};

struct Seen {
  std::string method;
  std::string target;  ///< The path as it was sent.
  std::string revision;
  std::string name;
  std::string authorization;
  std::string range;
  int client_port = 0;
};

/// A hub on loopback that serves one commit, under any model's name.
class StandIn {
 public:
  StandIn();
  ~StandIn();

  [[nodiscard]] std::string url() const;

  /// Weights get a SHA-256 for an etag, other files a git blob's SHA-1.
  void publish(const std::string& commit, const std::map<std::string, std::string>& files);
  /// Answers for an absent file with a bare 404, as mirrors do.
  void omit_error_codes();
  /// Each request meets the first mishap that fits it and isn't used up.
  void plan(const Mishap& mishap);

  /// The requests since the last call.
  std::vector<Seen> take_requests();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A port on loopback that is ours, and refuses connections.
class ClosedPort {
 public:
  ClosedPort();
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  Descriptor socket_;
  std::string url_;
};

}  // namespace wisdom::test
