#pragma once

#include "sim/compiler/extensions.h"
#include "sim/diagnostics/report.h"
#include "sim/support/files.h"

namespace davsim::runtime {

/// Converts `error` to a finding. Unlike other compile errors, the use of a name that only other SoCs have fails the
/// case.
inline diagnostics::Finding make_soc_finding(const compiler::UnavailableOnSoc& error) {
    diagnostics::FindingSite site;
    site.core = get_name(CoreKind::Vector);
    site.stack = {{support::format_path(error.file), error.line, error.column, ""}};
    return diagnostics::make_finding(error.message, {site});
}

}  // namespace davsim::runtime
