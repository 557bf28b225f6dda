#include "wisdom/hub/access.hpp"

#include "endpoint.hpp"
#include "environment.hpp"

namespace wisdom::hub {
namespace {

std::optional<std::string> origin() try { return read_endpoint().origin; } catch (const Error&) {
  return std::nullopt;
}

}  // namespace

Access read_access() {
  return {environment::cache_folder(), origin(), !environment::token().empty(), environment::offline()};
}

}  // namespace wisdom::hub
