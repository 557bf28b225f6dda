#pragma once

#include "wisdom/record/capacity.hpp"

namespace wisdom::record {

void to_json(Json& json, const Case& result);
/// Throws `std::invalid_argument`, naming the key, where the case isn't whole.
void from_json(const Json& json, Case& result);

void to_json(Json& json, const CapacityCase& capacity_case);
/// Likewise.
void from_json(const Json& json, CapacityCase& capacity_case);

void from_json(const Json& json, Imported& imported);
void to_json(Json& json, const Origin& origin);
void from_json(const Json& json, Origin& origin);

}  // namespace wisdom::record
