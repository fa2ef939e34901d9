#include "sim/runtime/isolate.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <sstream>

#include "sim/diagnostics/json.h"
#include "sim/support/process.h"
#include "sim/support/run_status.h"

namespace davsim::runtime {
namespace {

/// The child writes one line of JSON per partial report, or this character followed by an error message.
constexpr char kBadInputPrefix = '!';
/// A kernel notices the deadline itself. The parent stops host code only this much later.
constexpr double kGraceSeconds = 3;

void write_all(int output, std::string_view text) {
    while (!text.empty()) {
        const ssize_t written_count = write(output, text.data(), text.size());
        if (written_count < 0) std::abort();
        text.remove_prefix(written_count);
    }
}

diagnostics::Finding describe_endless_loop(const support::RunStatus& status, double timeout) {
    diagnostics::FindingSite site;
    site.stack = {{support::format_path(status.loop_file.data()), status.loop_line, status.loop_column,
                   status.loop_function.data()}};
    return diagnostics::make_finding(make_message<rule::kTimeoutHostLoop>({{"seconds", timeout}}), {site});
}

/// Adds how the child ended to `report`. A failure is the user's only on evidence.
void report_process_result(diagnostics::Report& report, const support::ProcessResult& result,
                           const support::RunStatus& status, double timeout) {
    const bool has_timeout =
        std::ranges::contains(report.findings, finding_kind::kTimeout, &diagnostics::Finding::kind);
    const bool is_out_of_time = result.timed_out || (report.unsupported && status.is_out_of_time);
    if (is_out_of_time && status.loop_line != 0 && !has_timeout) {
        report.findings.push_back(describe_endless_loop(status, timeout));
    } else if (result.timed_out) {
        if (!has_timeout && !report.unsupported)
            report.unsupported = fmt::format("a run that needs more than the {} s that --timeout allows", timeout);
    } else if (result.was_killed()) {
        report.unsupported = fmt::format("the run was killed by an external signal ({}){}", strsignal(result.signal),
                                         result.signal == SIGKILL ? ", perhaps for lack of memory" : "");
    } else if (status.is_in_simulator) {
        if (!report.unsupported)
            report.unsupported = "the rest of the run, since davsim itself failed or ran out of memory";
    } else if (result.signal != 0) {
        report.findings.push_back(
            diagnostics::make_finding(make_message<rule::kCrashHostSignal>({{"signal", strsignal(result.signal)}})));
    } else {
        report.exit_code = result.status;
    }
}

}  // namespace

diagnostics::Report run_in_isolated_process(const platform::Platform& platform, const Options& options,
                                            const std::function<int(Device&)>& body) {
    const std::shared_ptr<support::RunStatus> status = support::create_shared_run_status();
    const auto run_child = [&](int output) {
        support::set_run_status(*status);
        const auto publish_report = [output](const diagnostics::Report& partial_report) {
            write_all(output, diagnostics::format_report_json(partial_report, false));
        };
        try {
            if (options.initialize_process) options.initialize_process();
            // The device is never destroyed, because a program's static destructors may still use it.
            static Device* device = nullptr;
            device = new Device(platform, options, publish_report);
            return body(*device);
        } catch (const support::BadInput& error) {
            write_all(output, kBadInputPrefix + std::string(error.what()));
        } catch (const std::exception& error) {
            diagnostics::Report partial_report;
            partial_report.unsupported = error.what();
            publish_report(partial_report);
        }
        return 0;
    };
    const double timeout = options.timeout_seconds.value_or(Options::kDefaultTimeoutSeconds);
    const support::ProcessResult result =
        options.debug ? support::run_in_parent(run_child)
                      : support::run_in_child_process(run_child, timeout + kGraceSeconds,
                                                      [&] { return status->is_in_simulator.load(); });

    diagnostics::Report report;
    std::istringstream lines(result.output);
    for (std::string line; lines.peek() != kBadInputPrefix && std::getline(lines, line) && !lines.eof();)
        report.merge_report(diagnostics::parse_report_json(line));
    if (lines.peek() == kBadInputPrefix)
        throw support::BadInput(result.output.substr(static_cast<size_t>(lines.tellg()) + 1));

    report_process_result(report, result, *status, timeout);
    return report;
}

}  // namespace davsim::runtime
