#include "wisdom/hub/locate.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "environment.hpp"
#include "local.hpp"
#include "names.hpp"
#include "repository.hpp"
#include "snapshot.hpp"

namespace wisdom::hub {
namespace {

/// What the cache has, if that is enough to run the model.
std::optional<Cached> usable_copy(const HubName& model, const Parts& parts) {
  try {
    auto cached = locate_cached(model, parts);
    const bool has_vocabulary = std::ranges::any_of(cached.located.files, is_vocabulary, &File::name);
    if (!has_vocabulary && std::ranges::any_of(cached.doubts, is_vocabulary)) return std::nullopt;
    return cached;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Makes do without the hub, and warns about the doubts that could change the model's answers.
Located settle_for(Cached cached, const HubName& model, std::string_view cause) {
  std::erase_if(cached.doubts, [](const fs::path& name) {
    return name != "modules.json" && name.filename() != "tokenizer_config.json";
  });
  if (!cached.doubts.empty()) {
    cached.located.warnings.push_back(
        fmt::format("{} runs without {}, which it may have, so its answers may be wrong: {}", model.repo,
                    either(cached.doubts), cause));
  }
  return std::move(cached.located);
}

Located fetch_missing(const HubName& model, const Parts& parts, Fetch fetch) {
  if (usable_copy(model, parts)) fetch.effort = Effort::brief;
  try {
    return locate_online(model, parts, fetch);
  } catch (const Error& error) {
    // Looked up afresh: a file that did arrive may name others that didn't.
    auto cached = error.fault() == Fault::model_missing ? usable_copy(model, parts) : std::nullopt;
    if (!cached) throw;
    return settle_for(std::move(*cached), model, cause_of(error.what()));
  }
}

Located locate_on_hub(const Request& request, const Fetch& fetch) {
  const HubName model{.repo = request.model, .revision = request.revision.value_or("main")};
  if (!stays_inside(model.revision) || model.revision.starts_with('.')) {
    throw Error(Fault::input, fmt::format("cannot use --revision {:?}", model.revision),
                "no branch, tag or commit can have that name", "Give one such as main, v1.0 or refs/pr/1.");
  }
  if (fetch.network == Network::none) return locate_cached(model, request.parts).located;
  if (fetch.network == Network::fetch_missing) {
    return environment::offline() ? settle_for(locate_cached(model, request.parts), model, "offline mode is on")
                                  : fetch_missing(model, request.parts, fetch);
  }
  if (environment::offline()) {
    throw Error(Fault::model_missing, fmt::format("cannot revalidate the model {}", model.repo),
                "offline mode forbids the requests that --revalidate times",
                "Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE, or leave --revalidate out.");
  }
  return locate_online(model, request.parts, fetch);
}

}  // namespace

Located locate(const Request& request, Network network, const Progress& progress, const RetryPolicy& retry_policy) {
  try {
    if (is_local(request.model)) return locate_local(request);
    return locate_on_hub(request, {.network = network, .progress = progress, .retry_policy = retry_policy});
  } catch (const fs::filesystem_error& error) {
    throw Error(Fault::model_missing, fmt::format("cannot look for the model {}", request.model),
                fmt::format("{}: {}", error.path1().string(), error.code().message()),
                "Check the path and its permissions.");
  }
}

}  // namespace wisdom::hub
