// Formats a report in the style of compiler diagnostics.
#pragma once

#include "sim/diagnostics/report.h"

namespace davsim::diagnostics {

/// Returns an empty string if `file` cannot be read.
std::string read_source_line(const std::string& file, uint32_t line);

std::string format_finding(const Finding& finding, bool use_color);
/// Pass false for `include_findings` if the findings were already printed as they occurred.
std::string format_report(const Report& report, bool use_color, bool include_findings = true);

}  // namespace davsim::diagnostics
