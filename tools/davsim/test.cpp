#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "sim/diagnostics/text.h"
#include "sim/suite/discover.h"
#include "sim/suite/results.h"
#include "sim/suite/runner.h"
#include "tools/davsim/commands.h"
#include "tools/davsim/output_files.h"

namespace davsim {
namespace {

po::options_description make_test_options() {
    po::options_description description = make_target_options();
    const auto make_string_value = [](const char* name) { return po::value<std::string>()->value_name(name); };
    // clang-format off
    description.add_options()
        ("filter", make_string_value("TEXT"), "only cases whose name contains this")
        ("max-elements", po::value<double>()->value_name("N"), "only cases with at most this many tensor elements")
        ("shard", make_string_value("I/N"), "only the I-th of N equal parts, counting from 1")
        ("before", make_string_value("REV"), "compare with the sources at this git revision")
        ("after", make_string_value("REV"), "with --before: use this revision instead of the work tree")
        ("baseline", make_string_value("FILE"), "fail only on faults that this earlier --report lacks")
        ("report", make_string_value("FILE"), "write the results as JSON")
        ("junit", make_string_value("FILE"), "write the results as JUnit XML")
        ("sarif", make_string_value("FILE"), "write the findings as SARIF");
    // clang-format on
    return description;
}

std::vector<suite::DiscoveredCase> select_cases(const CommandLine& command_line) {
    std::vector<suite::DiscoveredCase> cases = suite::discover_cases(command_line.get_operands());
    const size_t discovered_count = cases.size();
    if (discovered_count == 0)
        throw support::BadInput(
            "found no case; name a program, a case file, or a directory with case files or operators' case tables. "
            "Cases with a \"sweep\" are for `davsim sweep`");
    std::erase_if(cases, [&](const suite::DiscoveredCase& test_case) {
        const bool is_too_large =
            test_case.json && suite::count_case_elements(*test_case.json) >
                                  command_line.get_option<double>("max-elements").value_or(HUGE_VAL);
        return is_too_large ||
               test_case.name.find(command_line.get_option<std::string>("filter").value_or("")) == std::string::npos;
    });
    if (cases.empty())
        throw support::BadInput(
            fmt::format("found no case among {} that matches --filter and --max-elements", discovered_count));

    // An empty shard is valid, so sharding is applied after the check for an empty selection.
    const std::string shard = command_line.get_option<std::string>("shard").value_or("1/1");
    size_t shard_number = 0;
    size_t shard_count = 0;
    char slash = 0;
    if (std::istringstream stream(shard); !(stream >> shard_number >> slash >> shard_count) || slash != '/' ||
                                          !stream.eof() || shard_number < 1 || shard_number > shard_count) {
        throw support::BadInput(fmt::format("--shard {} is not I/N with I from 1 to N", shard));
    }
    size_t index = 0;
    std::erase_if(cases,
                  [&](const suite::DiscoveredCase& /*each*/) { return index++ % shard_count != shard_number - 1; });
    return cases;
}

suite::SuiteRequest make_suite_request(const CommandLine& command_line) {
    suite::SuiteRequest request;
    request.overrides = command_line.parse_overrides();
    request.options = command_line.parse_run_options();
    request.basis.before_revision = command_line.get_option<std::string>("before");
    request.basis.after_revision = command_line.get_option<std::string>("after");
    if (request.basis.after_revision && !request.basis.before_revision)
        throw support::BadInput("--after requires --before");
    if (const auto file = command_line.get_option<std::string>("baseline"))
        request.baseline_results = suite::parse_results_json(support::JsonValue::load_file(*file));
    request.cases = select_cases(command_line);
    return request;
}

void print_case_result(const suite::CaseResult& result, bool shows_findings) {
    fmt::print(stderr, "{} {} on {}\n", suite::get_status_name(result.status), result.name, result.soc);
    for (const std::string& remark : result.remarks) fmt::print(stderr, "    {}\n", remark);
    if (result.status != support::ExitStatus::Fail || !shows_findings) return;
    for (const diagnostics::Finding& finding : result.report.findings)
        fmt::print(stderr, "{}", diagnostics::format_finding(finding, should_color_stderr()));
    fmt::print(stderr, "{}", result.output);
}

/// Returns the exit status of the command. If `requires_fix`, a suite in which no case shows a fix fails.
support::ExitStatus print_suite_summary(const std::vector<suite::CaseResult>& results, size_t excluded_count,
                                        bool requires_fix) {
    const auto count_results = [&](support::ExitStatus status) {
        return std::ranges::count(results, status, &suite::CaseResult::status);
    };
    fmt::print(stderr, "\n{} passed, {} failed, {} unreadable, {} unsupported; {} not compared\n",
               count_results(support::ExitStatus::Pass), count_results(support::ExitStatus::Fail),
               count_results(support::ExitStatus::BadInput), count_results(support::ExitStatus::Inconclusive),
               std::ranges::count_if(results, &suite::CaseResult::is_uncompared));
    if (excluded_count > 0) fmt::print(stderr, "{} skipped by the soc_series of their table rows\n", excluded_count);
    for (const support::ExitStatus status :
         {support::ExitStatus::Fail, support::ExitStatus::BadInput, support::ExitStatus::Inconclusive}) {
        if (count_results(status) > 0) return status;
    }
    if (!requires_fix || std::ranges::any_of(results, &suite::CaseResult::fixed_count))
        return support::ExitStatus::Pass;
    fmt::print(stderr,
               "nothing was fixed: either the change fixes nothing, or these cases would not have caught the bug\n");
    return support::ExitStatus::Fail;
}

}  // namespace

support::ExitStatus handle_test_command(const Arguments& arguments) {
    const CommandLine command_line(arguments, "davsim test PATH... [OPTIONS]", make_test_options());
    prepare_output_files(
        command_line,
        {{"report", OutputKind::SuiteResults}, {"junit", OutputKind::Junit}, {"sarif", OutputKind::Sarif}});
    session::Session session;
    suite::SuiteRunner runner(session, make_suite_request(command_line));
    if (runner.get_job_count() == 0 && runner.get_excluded_count() > 0 && !command_line.has_option("shard"))
        throw support::BadInput(
            "the soc_series of every selected table row excludes this SoC; choose another with --soc");

    const bool is_comparison = command_line.has_option("before") || command_line.has_option("baseline");
    size_t finished_count = 0;
    const std::vector<suite::CaseResult> results = runner.run_jobs([&](const suite::CaseResult& result) {
        fmt::print(stderr, "[{}/{}] ", ++finished_count, runner.get_job_count());
        print_case_result(result, !is_comparison);
    });
    for (const std::string& table : runner.format_soc_tables(results)) fmt::print(stderr, "\n{}", table);
    if (const auto file = command_line.get_option<std::string>("report"))
        support::write_file(*file, suite::format_results_json(results));
    if (const auto file = command_line.get_option<std::string>("junit"))
        support::write_file(*file, suite::format_results_junit(results));
    if (const auto file = command_line.get_option<std::string>("sarif"))
        support::write_file(*file, suite::format_results_sarif(results));
    return print_suite_summary(results, runner.get_excluded_count(), command_line.has_option("before"));
}

}  // namespace davsim
