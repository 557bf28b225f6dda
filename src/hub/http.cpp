#include "http.hpp"

#include <algorithm>
#include <cctype>
#include <exception>
#include <new>

#include <fmt/format.h>
#include <unistd.h>

#include "environment.hpp"
#include "wisdom/core/interrupt.hpp"
#include "wisdom/hub/access.hpp"

namespace wisdom::hub {
namespace {

constexpr int kPollMs = 100;
constexpr std::chrono::seconds kNoticeableSilence(2);

Breakdown breakdown_of(CURLcode code) {
  // Not libcurl's longer message, which can quote a proxy's password.
  const std::string cause = curl_easy_strerror(code);
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return {Breakdown::Kind::certificate, cause};
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
      return {Breakdown::Kind::other, cause};
    default:
      return {Breakdown::Kind::connection, cause};
  }
}

/// libcurl knows only the file of the place where it was installed, and a copy of ours may have left that behind.
const char* usual_certificates() {
  for (const char* file : {curl_version_info(CURLVERSION_NOW)->cainfo, "/etc/ssl/certs/ca-certificates.crt",
                           "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (file != nullptr && access(file, R_OK) == 0) return file;
  }
  return nullptr;
}

/// One request and its answer.
class Exchange {
 public:
  Exchange(CURLM* pool, const Call& call) : pool_(pool), call_(call) {
    if (!easy_) throw std::bad_alloc();
    set(CURLOPT_URL, call.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, "wisdom-bench");
    set(CURLOPT_NOBODY, call.receiver == nullptr ? 1L : 0L);
    set(CURLOPT_CONNECTTIMEOUT_MS, std::chrono::ceil<std::chrono::milliseconds>(call.connect_timeout).count());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // Else giving up waits for a name server that doesn't answer.
    set(CURLOPT_WRITEFUNCTION, &Exchange::on_body);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_HTTPHEADER, headers_.get());
    if (call.first_byte > 0) set(CURLOPT_RANGE, fmt::format("{}-", call.first_byte).c_str());
    const auto certificates = certificate_file();
    set(CURLOPT_CAINFO, certificates ? certificates->c_str() : nullptr);
    if (const auto folder = environment::certificates().folder) set(CURLOPT_CAPATH, folder->c_str());
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { curl_multi_remove_handle(pool_, easy_.get()); }

  /// There is one Authorization header, and as in Python a password in the address wins it.
  void authorize(const Endpoint& endpoint) {
    if (endpoint.serves(call_.url) && (!endpoint.user.empty() || !endpoint.password.empty())) {
      set(CURLOPT_USERNAME, endpoint.user.c_str());
      set(CURLOPT_PASSWORD, endpoint.password.c_str());
    } else if (endpoint.may_see_token(call_.url)) {
      set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      set(CURLOPT_XOAUTH2_BEARER, endpoint.token.c_str());
    }
  }

  Reply run() {
    curl_multi_add_handle(pool_, easy_.get());
    curl_waitfd interrupt{.fd = interrupt_descriptor(), .events = CURL_WAIT_POLLIN};
    while (true) {
      throw_if_interrupted();
      if (awake_now() >= call_.deadline) return {.breakdown = Breakdown{Breakdown::Kind::other, "the time was up"}};
      int count = 0;
      curl_multi_perform(pool_, &count);
      if (thrown_) std::rethrow_exception(thrown_);
      if (const auto* done = curl_multi_info_read(pool_, &count)) {
        return done->data.result == CURLE_OK ? reply() : Reply{.breakdown = breakdown_of(done->data.result)};
      }
      if (awake_now() - last_heard_ > call_.silence_timeout) {
        return {.breakdown = Breakdown{.cause = "nothing came for " + format_duration(call_.silence_timeout)}};
      }
      if (call_.stalled && awake_now() - last_heard_ > kNoticeableSilence && !std::exchange(told_, true))
        call_.stalled();
      curl_multi_poll(pool_, &interrupt, 1, kPollMs, nullptr);
    }
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  [[nodiscard]] Reply reply() const {
    Reply reply;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &reply.status);
    char* redirect = nullptr;
    curl_easy_getinfo(easy_.get(), CURLINFO_REDIRECT_URL, &redirect);
    if (redirect != nullptr) reply.redirect = redirect;
    for (curl_header* header = curl_easy_nextheader(easy_.get(), CURLH_HEADER, -1, nullptr); header != nullptr;
         header = curl_easy_nextheader(easy_.get(), CURLH_HEADER, -1, header)) {
      std::string name = header->name;
      for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
      reply.headers.emplace(name, header->value);
    }
    return reply;
  }

  void receive(std::string_view bytes) {
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    if (status != 200 && status != 206) return;
    if (!std::exchange(begun_, true)) call_.receiver->begin(reply());
    call_.receiver->append(bytes);
    last_heard_ = awake_now();
  }

  static std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& exchange = *static_cast<Exchange*>(self);
    try {
      exchange.receive({bytes, count});
      return count;
    } catch (...) {
      exchange.thrown_ = std::current_exception();  // It must not unwind through C.
      return CURL_WRITEFUNC_ERROR;
    }
  }

  CURLM* pool_;
  const Call& call_;
  // Sizes, ranges and checksums are those of the file, not of a compressed form.
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{
      curl_slist_append(nullptr, "Accept-Encoding: identity"), curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
  Clock::time_point last_heard_ = awake_now();
  bool begun_ = false;
  bool told_ = false;
  std::exception_ptr thrown_;
};

CURLM* make_pool() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* pool = started == CURLE_OK ? curl_multi_init() : nullptr;
  if (pool == nullptr) throw Error(Fault::model_missing, "cannot ask the hub", "libcurl failed to start");
  return pool;
}

}  // namespace

std::optional<std::string> certificate_file() {
  if (auto chosen = environment::certificates().file) return chosen;
  const char* usual = usual_certificates();
  return usual != nullptr ? std::optional<std::string>(usual) : std::nullopt;
}

Http::Http() : pool_(make_pool(), curl_multi_cleanup) {}

Reply Http::send(const Call& call, const Endpoint& endpoint) {
  Exchange exchange(pool_.get(), call);
  exchange.authorize(endpoint);
  return exchange.run();
}

}  // namespace wisdom::hub
