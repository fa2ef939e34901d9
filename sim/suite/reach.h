// Decides whether the code that had a finding has run again. Only then does the finding's absence prove a fix.
#pragma once

#include "sim/suite/fingerprint.h"
#include "sim/suite/revision.h"

namespace davsim::suite {

/// For a `finding` of `before` that `after` lacks: why `after` proves nothing about it, or nothing if it is fixed.
std::optional<std::string> explain_unreached_finding(const Fingerprint& finding, const VersionRun& before,
                                                     const VersionRun& after);

}  // namespace davsim::suite
