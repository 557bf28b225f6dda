// A server with known times and faults, on loopback. Its arguments are orders of the form NAME=VALUE, which the code
// below explains; one without a value is a switch. "--port N" is taken too, as llama-server's is.

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <mutex>
#include <semaphore>
#include <set>
#include <sstream>
#include <thread>

#include <fmt/format.h>
#include <sys/prctl.h>

#include "http_connection.hpp"
#include "wisdom/core/json.hpp"

using namespace wisdom;
using test::HttpConnection;

namespace {

std::map<std::string, std::string> orders;
Clock::time_point listening;
std::mutex mutex;
std::set<std::string> cached_prompts;
std::atomic<int> requests = 0, in_flight = 0;
std::counting_semaphore<> slots(0);
std::vector<char> held;

bool has(const std::string& name) { return orders.contains(name); }
std::string text_of(const std::string& name) { return has(name) ? orders.at(name) : ""; }
int number(const std::string& name, int otherwise = 0) { return has(name) ? std::stoi(orders.at(name)) : otherwise; }
Duration time_of(const std::string& name) { return std::chrono::milliseconds(number(name)); }

/// A token is a word, and a chat's template adds three.
int words_in(const std::string& text) {
  std::istringstream stream(text);
  return static_cast<int>(std::distance(std::istream_iterator<std::string>(stream), {}));
}

std::string prompt_of(const Json& body) {
  if (!body.contains("messages")) return body.value("prompt", "");
  std::string prompt = "<a> <b> ";
  for (const auto& message : body["messages"]) prompt += message["content"].get<std::string>() + ' ';
  return prompt + "<c>";
}

bool hits_cache(const Json& body) {
  const bool told_not_to = !body.value("cache_prompt", true) && text_of("cache") != "stubborn";
  const std::scoped_lock lock(mutex);
  return has("cache") && !cached_prompts.insert(body.value("cache_salt", "") + prompt_of(body)).second && !told_not_to;
}

void burn(Duration time) {
  const auto used = [] {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec);
  };
  for (const auto end = used() + time; used() < end;) {
  }
}

Json counts_of(const Json& body, int tokens, bool cached, Clock::time_point start) {
  const int prompt = words_in(prompt_of(body));
  Json counts{{"choices", Json::array()}, {"usage", {{"prompt_tokens", prompt}, {"completion_tokens", tokens}}}};
  if (has("tells_cache")) counts["usage"]["prompt_tokens_details"]["cached_tokens"] = cached ? prompt - 1 : 0;
  if (has("timings"))
    counts["timings"]["prompt_ms"] = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  return counts;
}

void generate(HttpConnection& connection, const Json& body) {
  const auto start = Clock::now();
  const bool chat = body.contains("messages");
  const bool cached = hits_cache(body);
  const int tokens = number("tokens", body.value("max_tokens", 1));
  if (has("whole")) {
    auto reply = counts_of(body, tokens, cached, start);
    reply["choices"] = {{{"message", {{"content", "all of it"}}}, {"finish_reason", "stop"}}};
    return connection.reply(200, dump_json(reply));
  }
  std::string waiting;
  const auto event = [&](const std::string& data) {
    waiting += fmt::format("data:{1}{0}{2}{2}", data, has("terse") ? "" : " ", has("terse") ? "\r\n" : "\n");
    if (!has("buffered") || data == "[DONE]") connection.chunk(std::exchange(waiting, {}));
  };
  connection.begin_stream();
  connection.chunk(": a comment\n\n");
  if (chat) event(R"({"choices":[{"delta":{"role":"assistant","content":""}}]})");
  auto due = start + (cached ? Duration() : time_of("first_ms"));
  std::string text;
  for (int token = 1; (token <= tokens || has("endless")) && connection.is_open(); ++token) {
    std::this_thread::sleep_until(due);
    due += time_of("later_ms") + (token == 2 ? time_of("gap_ms") : Duration());
    text += fmt::format(" {}{}", token == 1 ? words_in(prompt_of(body)) : token, text_of("says"));
    if (token % number("per_chunk", 1) != 1 % number("per_chunk", 1) && token < tokens) continue;
    const char* key = token <= number("reasoning") ? "reasoning_content" : "content";
    event(chat ? fmt::format(R"({{"choices":[{{"delta":{{"{}":"{}"}}}}]}})", key, std::exchange(text, {}))
               : fmt::format(R"({{"choices":[{{"text":"{}"}}]}})", std::exchange(text, {})));
    if (token < 2) continue;
    if (has("stall")) std::this_thread::sleep_for(std::chrono::minutes(5));
    if (has("dies")) raise(SIGSEGV);
    if (has("error_event")) event(R"({"error":{"message":"out of cheese"}})");
    if (text_of("cut") == "cleanly") return connection.chunk("");
    if (has("cut")) return connection.close();
  }
  const auto counts = counts_of(body, tokens, cached, start);
  std::this_thread::sleep_for(time_of("tail_ms"));
  event(R"({"choices":[{"delta":{},"finish_reason":"length"}]})");
  if (body.contains("stream_options") && !has("no_usage")) event(dump_json(counts));
  event("[DONE]");
  if (!has("stays_open")) connection.chunk("");
}

void answer(HttpConnection& connection, const std::string& path, const Json& body) {
  if (path.ends_with("/completions")) return generate(connection, body);
  std::this_thread::sleep_for(time_of("first_ms"));
  const auto entries = [&](const char* key, const auto& entry_for) {
    auto all = Json::array();
    for (auto index = body[key].size() - static_cast<std::size_t>(number("drops")); index-- > 0;) {
      all.push_back(entry_for(words_in(body[key][index])));
      all.back()["index"] = index;
    }
    return all;
  };
  if (path == "/v1/embeddings") {
    const auto data = entries("input", [](int words) { return Json{{"embedding", {words, 1}}}; });
    return connection.reply(200,
                            dump_json({{"data", data}, {"usage", {{"prompt_tokens", words_in(body["input"][0])}}}}));
  }
  if (path == "/v1/rerank" && !has("tei")) {
    const auto results = entries("documents", [](int words) { return Json{{"relevance_score", words}}; });
    return connection.reply(200, dump_json({{"results", results}}));
  }
  if (path == "/rerank" && !body.contains("texts")) return connection.reply(422, "missing field `texts`");
  if (path == "/rerank")
    return connection.reply(200, dump_json(entries("texts", [](int words) { return Json{{"score", words}}; })));
  connection.reply(path == "/predict" ? 200 : 404, dump_json(body),
                   has("timing") ? fmt::format("Server-Timing: {}\r\n", orders["timing"]) : "");
}

/// Returns whether it replied with one.
bool fault(HttpConnection& connection, const Json& body) {
  const int count = ++requests;
  if (count == number("exit_at")) std::_Exit(7);
  if (Clock::now() < listening + time_of("unavailable_ms")) return connection.reply(503, "still loading"), true;
  if (has("status"))
    return connection.reply(number("status"), R"({"error":"go away, )" + text_of("says") + "\"}"), true;
  if (has("redirect")) return connection.reply(307, "", "Location: /predict\r\n"), true;
  if (has("html")) return connection.reply(200, "<html><body>Please log in</body></html>"), true;
  if (has("huge")) return connection.reply(200, fmt::format("[{:20000000}]", "")), true;
  if (has("strict") &&
      (body.contains("stream_options") || body.contains("ignore_eos") || body.contains("cache_prompt")))
    return connection.reply(400, R"({"error":"a key is unknown"})"), true;
  if (in_flight >= number("refuses_from", INT32_MAX)) return connection.reply(429, R"({"error":"too many"})"), true;
  if (count == 1) std::this_thread::sleep_for(time_of("lazy_ms"));
  return false;
}

void handle(HttpConnection& connection, const test::HttpMessage& request, int connection_number) {
  const auto& path = request.path;
  const auto body = as_json(request.body).value_or(Json());
  if (has("journal") && path != "/health") {
    const std::scoped_lock lock(mutex);
    std::ofstream(text_of("journal"), std::ios::app)
        << dump_json({{"path", path}, {"body", body}, {"head", request.head}, {"connection", connection_number}})
        << '\n';
  }
  if (path == (has("health") ? text_of("health") : "/health"))
    return Clock::now() < listening + time_of("ready_ms") ? connection.reply(503, "Loading model")
                                                          : connection.reply(200, "ok");
  if (path == "/v1/models" && has("owner")) {
    auto models = Json::array();
    for (int model = 0; model < number("models", 1); ++model)
      models.push_back({{"id", fmt::format("model-{}", model)}, {"owned_by", text_of("owner")}});
    return connection.reply(200, dump_json({{"data", models}}));
  }
  if (path == "/apply-template" && has("tokenizer"))
    return connection.reply(200, dump_json({{"prompt", prompt_of(body)}}));
  if (path == "/tokenize" && has("tokenizer")) {
    const std::vector tokens(static_cast<std::size_t>(words_in(body.value("content", ""))), 0);
    return connection.reply(200, dump_json({{"tokens", tokens}}));
  }
  if (request.body.empty() || path == "/tokenize" || path == "/apply-template")
    return connection.reply(404, "not here");
  if (fault(connection, body)) return;
  ++in_flight;
  slots.acquire();
  std::this_thread::sleep_for(time_of("queue_ms"));
  burn(time_of("burn_ms"));
  answer(connection, path, body);
  slots.release();
  --in_flight;
}

}  // namespace

int main(int count, char** words) try {
  for (const std::string word : std::span(words + 1, words + count)) {
    const auto equals = word.find('=');
    if (has("--port") && !has("port")) orders["port"] = word;
    orders[word.substr(0, equals)] = equals == std::string::npos ? "" : word.substr(equals + 1);
    std::cout << word << ' ';
  }
  for (const char* name : {"SHOWN", "MY_SECRET", "OMP_NUM_THREADS", "LLAMA_ARG_CACHE_RAM"}) {
    if (const char* value = std::getenv(name)) std::cout << "\nits " << name << " is " << value;
  }
  std::cout << "\nstarting" << std::endl;  // NOLINT(performance-avoid-endl): it may be killed.
  if (has("pid_file")) std::ofstream(text_of("pid_file"), std::ios::app) << getpid() << '\n';
  if (has("exit")) return number("exit");
  prctl(PR_SET_TIMERSLACK, 1);
  const bool is_child = has("child_megabytes") && fork() == 0;
  held.assign(1'000'000UL * static_cast<std::size_t>(number(is_child ? "child_megabytes" : "megabytes")), 1);
  std::this_thread::sleep_for(is_child ? std::chrono::minutes(5) : time_of("listen_ms"));
  slots.release(number("slots", 100'000));
  const test::Listener listener(number("port"));
  listening = Clock::now();
  if (has("port_file")) write_file(text_of("port_file"), std::to_string(listener.port()));
  for (int connections = 1;; ++connections) {
    std::thread([connection = listener.accept(), connections]() mutable {
      while (const auto request = connection.receive()) handle(connection, *request, connections);
    }).detach();
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
