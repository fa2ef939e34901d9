// Runs the cases of a suite on each requested SoC, in a pool of processes.
#pragma once

#include <functional>

#include "sim/suite/case_evaluator.h"
#include "sim/suite/discover.h"

namespace davsim::suite {

struct SuiteRequest {
    std::vector<DiscoveredCase> cases;
    /// Applied to every case. The SoC "all" runs each case on the 950, the 960DT and the 960PR.
    support::JsonValue overrides = session::make_empty_overrides();
    runtime::RunOptions options;
    /// Its `baseline` is ignored; each case gets its own from `baseline_results`.
    ComparisonBasis basis;
    std::optional<std::vector<CaseResult>> baseline_results;
};

class SuiteRunner {
public:
    /// Throws BadInput if the overrides name an unknown SoC.
    SuiteRunner(session::Session& session, SuiteRequest request);

    /// A job is one case on one SoC.
    size_t get_job_count() const { return jobs_.size(); }
    /// Returns how many pairs of a table row and a SoC have no job, because the row's `soc_series` excludes the SoC.
    size_t get_excluded_count() const { return excluded_count_; }

    /// Calls `handle_result` as each job finishes. Returns the results in the order of the jobs.
    std::vector<CaseResult> run_jobs(const std::function<void(const CaseResult& result)>& handle_result);
    /// Formats one table for each case from the `results` of `run_jobs`. Returns none if there is only one SoC.
    std::vector<std::string> format_soc_tables(std::span<const CaseResult> results);

private:
    struct Job {
        size_t case_index;
        std::optional<std::string> soc;
    };

    CaseResult make_skipped_result(const Job& job, support::ExitStatus status, const std::string& reason) const;
    std::vector<Fingerprint> find_baseline_failures(const std::string& case_name, const std::string& soc) const;
    CaseResult run_job(const Job& job, const runtime::RunOptions& options);

    session::Session& session_;
    SuiteRequest request_;
    std::vector<std::optional<std::string>> socs_;
    std::vector<Job> jobs_;
    size_t excluded_count_ = 0;
};

}  // namespace davsim::suite
