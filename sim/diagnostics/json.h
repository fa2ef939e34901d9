#pragma once

#include "sim/diagnostics/report.h"

namespace davsim::diagnostics {

/// Serializes `report` deterministically, on one line unless `indented`.
std::string format_report_json(const Report& report, bool indented);
/// Throws BadInput if `text` is not a davsim report.
Report parse_report_json(std::string_view text);

}  // namespace davsim::diagnostics
