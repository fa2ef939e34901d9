// Formats a suite's results for CI servers and code review tools.
#pragma once

#include <span>

#include "sim/suite/case_evaluator.h"

namespace davsim::suite {

/// Returns "pass", "fail", "unreadable" or "unsupported".
std::string_view get_status_name(support::ExitStatus status);

/// The result can be used as a baseline. It contains wall-clock times only if `include_times` is set.
std::string format_results_json(std::span<const CaseResult> results, bool include_times = false);
std::vector<CaseResult> parse_results_json(const support::JsonValue& json);

std::string format_results_junit(std::span<const CaseResult> results);
/// Includes only the findings of cases that did not pass.
std::string format_results_sarif(std::span<const CaseResult> results);

}  // namespace davsim::suite
