#pragma once

#include "sim/session/session.h"
#include "sim/suite/source_version.h"

namespace davsim::suite {

/// A run whose report lists its executed sites, and the sources that those refer to.
struct VersionRun {
    diagnostics::Report report;
    SourceVersion source;
};

VersionRun run_in_work_tree(session::Session& session, const session::CaseDocument& document,
                            runtime::RunOptions options);

/// Runs the case on its sources at the git `revision`. The case file, its data and its references come from the working
/// tree. The revision is unpacked in davsim's cache, so the user's checkout and index are not modified.
VersionRun run_at_revision(session::Session& session, const session::CaseDocument& document,
                           runtime::RunOptions options, const std::string& revision);

}  // namespace davsim::suite
