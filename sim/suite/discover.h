#pragma once

#include "sim/support/json_file.h"

namespace davsim::suite {

struct DiscoveredCase {
    std::string name;
    /// Nullopt if the case could not be read; `error_message` then gives the reason.
    std::optional<support::JsonValue> json;
    std::string error_message;
};

/// Returns the case files and the rows of operators' case tables under `paths`, sorted by name. Sweeps are excluded.
std::vector<DiscoveredCase> discover_cases(const std::vector<std::string>& paths);

/// Returns the total element count of all tensors whose shape `json` specifies.
double count_case_elements(const support::JsonValue& json);

}  // namespace davsim::suite
