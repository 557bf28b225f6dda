#pragma once

#include "wisdom/inputs/workload.hpp"
#include "wisdom/record/run.hpp"

/// Whether what a worker loaded is what the user asked for, and what their own program would do.
namespace wisdom::runner {

/// Throws `Fault::unsuited` or `Fault::unsupported` for a flag that the worker did not obey.
void check_obeyed(const record::Case& result);

/// Adds a note or a warning for each default of ours that is not the library's, or is likely not what was meant.
/// `asked` is without the defaults that were filled in.
void remark_on_defaults(record::Case& result, const Settings& asked, const inputs::Workload& workload);

/// Adds how its prompt cache was dealt with, and what could not be measured.
void remark_on_server(record::Case& result);

/// Those that aren't among the texts yet.
void add_new(std::vector<std::string>& texts, const std::vector<std::string>& more);

/// So that its notes and warnings name a hub model as the user did.
void name_models_in_remarks(record::Case& result);

}  // namespace wisdom::runner
