#include "wisdom/engines/server/serve.hpp"

#include <fmt/format.h>

#include "served_model.hpp"
#include "traffic.hpp"
#include "wisdom/core/json.hpp"
#include "wisdom/worker/channel.hpp"

namespace wisdom::server {
namespace {

/// The body of the `done` message, with all that is known of the server by then.
Json obey(const Json& request, std::optional<ServedModel>& model) {
  const auto& type = request.at("type");
  auto done = Json::object();
  if (type == "load") {
    model.emplace(request.get<protocol::LoadRequest>());
  } else if (type == "infer" && model) {
    model->infer(request.get<protocol::InferRequest>());
  } else if (type == "traffic" && model) {
    done["client_share"] = send_traffic(*model, request.get<protocol::TrafficRequest>());
  } else {
    throw Error(Fault::unsupported, fmt::format("this worker cannot obey {} now", dump_json(type)), "");
  }
  done["model"] = model->info();
  done["engine"] = model->engine();
  return done;
}

}  // namespace

int serve() {
  if (!worker::has_front_end()) return 2;
  worker::send("hello", {{"protocol", protocol::kVersion},
                         {"engine", client_engine()},
                         {"capabilities", {"text", "pairs", protocol::kClientCapability}}});
  protocol::LineBuffer lines;
  std::optional<ServedModel> model;
  for (auto request = worker::receive(lines); request && request->at("type") != "quit";
       request = worker::receive(lines)) {
    const auto fail = [&](std::string_view status, std::string_view message) {
      worker::send("error", {{"id", request->at("id")}, {"status", status}, {"message", message}, {"final", true}});
    };
    try {
      auto done = obey(*request, model);
      done["id"] = request->at("id");
      worker::send("done", std::move(done));
    } catch (const Trouble& trouble) {
      fail(trouble.timed_out ? "timeout" : "failed", trouble.what());
    } catch (const Error& error) {
      fail(error.fault() == Fault::unsupported ? "unsupported" : "failed", error.what());
    } catch (const std::exception& error) {
      fail("failed", error.what());
    }
  }
  return 0;
}

}  // namespace wisdom::server
