#pragma once

#include <span>

#include "sim/suite/case_evaluator.h"

namespace davsim::suite {

/// Formats the results of one case on several SoCs. If the last two take different code paths, appends the SoC
/// conditions that distinguish them.
std::string format_soc_table(session::Session& session, const session::CaseDocument& document,
                             const runtime::RunOptions& options, std::span<const CaseResult> results);

}  // namespace davsim::suite
