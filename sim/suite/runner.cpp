#include "sim/suite/runner.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "sim/runtime/reference/case_table.h"
#include "sim/suite/results.h"
#include "sim/suite/soc_table.h"
#include "sim/support/process_pool.h"

namespace davsim::suite {

SuiteRunner::SuiteRunner(session::Session& session, SuiteRequest request)
    : session_(session), request_(std::move(request)) {
    const session::CommonSettings settings = session::parse_common_settings(request_.overrides);
    socs_ = {settings.soc};
    if (settings.soc && strcasecmp(settings.soc->c_str(), "all") == 0) socs_ = {"950", "960DT", "960PR"};
    std::vector<std::string> series_names;
    for (const std::optional<std::string>& soc : socs_) {
        platform::Platform platform = session_.load_platform(soc.value_or(session::kDefaultSoc));
        if (settings.identity_soc) platform = session_.load_platform(*settings.identity_soc);
        series_names.push_back(platform.identity.short_name);
    }
    for (size_t case_index = 0; case_index < request_.cases.size(); ++case_index) {
        const std::optional<support::JsonValue>& json = request_.cases[case_index].json;
        for (size_t i = 0; i < socs_.size(); ++i) {
            if (json && runtime::is_excluded_on_soc(*json, series_names[i])) ++excluded_count_;
            else jobs_.push_back({case_index, socs_[i]});
        }
    }
}

std::vector<CaseResult> SuiteRunner::run_jobs(const std::function<void(const CaseResult& result)>& handle_result) {
    const unsigned thread_count = request_.options.thread_count.value_or(support::get_available_cpu_count());
    runtime::RunOptions options = request_.options;
    options.thread_count = std::max<size_t>(thread_count / std::max<size_t>(jobs_.size(), 1), 1);
    std::vector<CaseResult> results(jobs_.size());
    const auto run_job_to_json = [&](size_t index) {
        return format_results_json(std::array{run_job(jobs_[index], options)}, true);
    };
    const auto store_result = [&](size_t index, const std::optional<std::string>& text) {
        results[index] =
            text ? parse_results_json({support::Json::parse(*text), "a worker's result"}).front()
                 : make_skipped_result(jobs_[index], support::ExitStatus::Inconclusive, "davsim itself crashed");
        handle_result(results[index]);
    };
    support::run_in_process_pool(jobs_.size(), thread_count, run_job_to_json, store_result);
    return results;
}

std::vector<std::string> SuiteRunner::format_soc_tables(std::span<const CaseResult> results) {
    std::vector<std::string> tables;
    for (size_t begin = 0, end = 0; socs_.size() > 1 && begin < jobs_.size(); begin = end) {
        while (end < jobs_.size() && jobs_[end].case_index == jobs_[begin].case_index) ++end;
        if (const auto& json = request_.cases[jobs_[begin].case_index].json)
            tables.push_back(format_soc_table(session_, {*json, request_.overrides}, request_.options,
                                              results.subspan(begin, end - begin)));
    }
    return tables;
}

CaseResult SuiteRunner::make_skipped_result(const Job& job, support::ExitStatus status,
                                            const std::string& reason) const {
    CaseResult result;
    result.name = request_.cases[job.case_index].name;
    result.soc = job.soc.value_or(session::kDefaultSoc);
    result.status = status;
    result.remarks = {reason};
    return result;
}

/// Uses the baseline's result for `soc`, or else one for any other SoC.
std::vector<Fingerprint> SuiteRunner::find_baseline_failures(const std::string& case_name,
                                                             const std::string& soc) const {
    const std::vector<CaseResult>& baseline = *request_.baseline_results;
    auto saved_result = std::ranges::find_if(
        baseline, [&](const CaseResult& result) { return result.name == case_name && result.soc == soc; });
    if (saved_result == baseline.end()) saved_result = std::ranges::find(baseline, case_name, &CaseResult::name);
    return saved_result == baseline.end() ? std::vector<Fingerprint>{} : saved_result->failures;
}

CaseResult SuiteRunner::run_job(const Job& job, const runtime::RunOptions& options) {
    const DiscoveredCase& test_case = request_.cases[job.case_index];
    if (!test_case.json) return make_skipped_result(job, support::ExitStatus::BadInput, test_case.error_message);
    session::CaseDocument document{*test_case.json, request_.overrides};
    if (job.soc) document.set_override("soc", *job.soc);
    const std::optional<support::JsonValue> case_soc = test_case.json->find("soc");
    const std::string soc =
        job.soc.value_or(case_soc && case_soc->is_string() ? case_soc->get_string() : session::kDefaultSoc);
    ComparisonBasis basis = request_.basis;
    basis.baseline =
        request_.baseline_results ? std::optional(find_baseline_failures(test_case.name, soc)) : std::nullopt;
    CaseResult result = evaluate_case(session_, document, options, basis);
    result.name = test_case.name;
    result.soc = soc;
    return result;
}

}  // namespace davsim::suite
