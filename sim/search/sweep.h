// Runs the cases of a sweep in a Session until one fails, and shrinks that failure to a case that can be saved.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "sim/search/search.h"
#include "sim/session/session.h"

namespace davsim::search {

/// The limits of the search. Shrinking gets `max_seconds` again, and any number of runs.
struct SweepBudget {
    int max_run_count;
    double max_seconds;
};

struct SweepStatistics {
    int run_count = 0;
    int rejected_count = 0;
    int unsupported_count = 0;
    int uncompared_count = 0;
    int launchless_count = 0;
    diagnostics::Message first_rejection;
    std::string first_unsupported_feature;
    std::map<uint64_t, int> run_counts_by_key;

    /// Returns the status of a search that found no failure. Throws BadInput if no kernel ran.
    support::ExitStatus get_status_without_failure() const;
};

struct ShrunkFailure {
    SweepPoint point;
    diagnostics::Report report;
    /// The case at `point`, which expects the kinds of fault in `report`.
    session::CaseDocument reproducer;
};

/// The targets' own output is discarded. Each function throws BadInput, with the point, for an invalid case.
class Sweep {
public:
    /// `session` must outlive the sweep. `options` apply to the shrunk failure; other runs seek no witnesses.
    Sweep(session::Session& session, const session::CaseDocument& document, session::RunOptions options,
          SweepBudget budget);
    Sweep(const Sweep&) = delete;
    Sweep& operator=(const Sweep&) = delete;

    /// Returns the first failing point, or nothing if the budget or the space is exhausted first.
    std::optional<SweepPoint> find_failure() { return search_.find_failure(); }
    /// `point` is the result of `find_failure`.
    ShrunkFailure shrink_failure(const SweepPoint& point);

    const SweepSpace& get_space() const { return space_; }
    const SweepStatistics& get_statistics() const { return statistics_; }
    double get_elapsed_seconds() const;

private:
    /// Returns nothing once the budget is exhausted.
    std::optional<ProbeResult> run_point(const SweepPoint& point);
    diagnostics::Report run_without_output(const session::Case& test_case, const session::RunOptions& options);
    ProbeResult record_run(const session::Case& test_case, const diagnostics::Report& report);

    session::Session& session_;
    support::JsonValue overrides_;
    session::RunOptions options_;
    SweepBudget budget_;
    SweepSpace space_;
    session::CommonSettings settings_;
    uint64_t seed_;
    SweepSearch search_;
    SweepStatistics statistics_;
    std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
};

}  // namespace davsim::search
