#include "tools/runtime/process_session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/program_options/parsers.hpp>
#include <cstdlib>
#include <cstring>

#include "sim/diagnostics/json.h"
#include "sim/diagnostics/text.h"
#include "sim/operator/registry.h"
#include "sim/runtime/acl/runtime.h"
#include "tools/davsim/output_files.h"
#include "tools/debugger/console.h"
#include "tools/timeline/views.h"

namespace davsim::embedded {
namespace {

ProcessSession* current_session = nullptr;
pid_t owner_pid = 0;

CommandLine parse_environment_options() {
    po::options_description description = make_target_options();
    description.add_options()("report", po::value<std::string>()->value_name("FILE"), "write the report as JSON");
    add_table_option(description, "profile");
    description.add_options()("step", "step through the events when the program has ended");
    add_view_options(description);
    const char* const text = std::getenv("DAVSIM_OPTIONS");
    CommandLine command_line(po::split_unix(text == nullptr ? "" : text), "DAVSIM_OPTIONS='OPTIONS' PROGRAM",
                             description);
    const auto is_given_build_option = [&](const session::Option& option) {
        return option.group == session::OptionGroup::Build && command_line.has_option(option.name);
    };
    if (command_line.has_option("operand") || std::ranges::any_of(session::get_option_table(), is_given_build_option))
        throw support::BadInput("DAVSIM_OPTIONS holds options of the run only, not of the build or a target");
    return command_line;
}

/// Calls `action`, and exits the process if it throws, so that no exception propagates into user code.
template <typename Action>
void run_action_or_exit(Action action) {
    support::ExitStatus status = support::ExitStatus::Inconclusive;
    try {
        return action();
    } catch (const support::BadInput& error) {
        fmt::print(stderr, "davsim: error: {}\n", error.what());
        status = support::ExitStatus::BadInput;
    } catch (const std::exception& error) {
        fmt::print(stderr, "davsim: cannot continue: {}\n", error.what());
    }
    _exit(static_cast<int>(status));
}

void handle_process_exit(int exit_code, void* /*unused*/) {
    if (getpid() != owner_pid) return;
    static_cast<void>(std::fflush(nullptr));
    run_action_or_exit([&] {
        const int status = static_cast<int>(current_session->finish_run(exit_code));
        if (status != exit_code) _exit(status);
    });
}

}  // namespace

ProcessSession::ProcessSession(const std::string& soc)
    : soc_(soc),
      command_line_(parse_environment_options()),
      settings_(session::parse_common_settings(command_line_.parse_overrides())),
      options_{settings_.options, command_line_.parse_run_options()},
      platform_(platform::load_platform(settings_.soc.value_or(soc))) {
    const platform::Platform build_platform = platform::load_platform(soc);
    if (platform_.identity.npu_arch != build_platform.identity.npu_arch ||
        platform_.ub_bytes != build_platform.ub_bytes)
        throw support::BadInput(fmt::format("the program was compiled for {}, so it cannot run on {}",
                                            build_platform.name, platform_.name));
    prepare_output_files(command_line_,
                         {{"report", OutputKind::Report}, {"trace", OutputKind::Trace}, {"html", OutputKind::Page}});
    if (command_line_.has_option("step") || has_view_options(command_line_))
        options_.recording = begin_recording(command_line_, command_line_.has_option("step"));
    report_.soc = platform_.name;
    report_.calibrated = platform_.timing.calibrated;
    report_.strict = options_.strict;
    operators::set_host_platform(platform_);
    device_.emplace(platform_, options_,
                    [this](const diagnostics::Report& partial_report) { handle_partial_report(partial_report); });
    device_->enable_per_launch_timeout();
    runtime::acl::attach_device(*device_);
}

ProcessSession& ProcessSession::get_current() { return *current_session; }

void ProcessSession::register_object_file(const std::string& soc, const BuildOptions* options) {
    if (soc != soc_)
        throw support::BadInput(fmt::format("parts of the program were compiled for {} and for {}", soc_, soc));
    if (options == nullptr) return;
    if (build_options_ && std::memcmp(&*build_options_, options, sizeof *options) != 0)
        throw Unsupported(
            "parts of the program differ in --cce-auto-sync, --cce-no-dcache-flush, --cce-ftz or --cce-use-fast-math");
    build_options_ = *options;
    device_->set_compiler_options(options_.auto_sync.value_or(options->auto_sync),
                                  options_.dcache_flush.value_or(options->flushes_cache),
                                  {options->keeps_simd_subnormals, options->keeps_simt_subnormals});
}

/// Prints findings immediately, since host code may crash before the process exits normally.
void ProcessSession::handle_partial_report(const diagnostics::Report& partial_report) {
    for (const diagnostics::Finding& finding : partial_report.findings) {
        if (std::ranges::none_of(report_.findings, [&](const diagnostics::Finding& reported) {
                return diagnostics::is_duplicate(reported, finding);
            }))
            fmt::print(stderr, "{}\n", diagnostics::format_finding(finding, should_color_stderr()));
        if (report_.is_failed_by(finding) && !failure_)
            failure_ = fmt::format("{} [{}]", finding.message.to_string(), finding.kind);
    }
    if (partial_report.unsupported && !failure_) failure_ = "not modelled: " + *partial_report.unsupported;
    report_.merge_report(partial_report);
}

support::ExitStatus ProcessSession::finish_run(int exit_code) {
    // After an unsupported feature, `exit_code` is ignored: the program may have failed because davsim skipped work.
    if (!report_.unsupported) report_.exit_code = exit_code;
    if (options_.recording) {
        const RecordedRun run = end_recording(command_line_, *options_.recording, report_);
        write_views(command_line_, run);
        if (command_line_.has_option("step")) stepper::run_console(run, {});
    }
    fmt::print(stderr, "{}", diagnostics::format_report(report_, should_color_stderr(), false));
    if (const auto file = command_line_.get_option<std::string>("report"))
        support::write_file(*file, diagnostics::format_report_json(report_, true));
    return report_.get_exit_status();
}

}  // namespace davsim::embedded

extern "C" void davsim_set_devkit(const char* checkout) { davsim::embedded::current_session->set_devkit(checkout); }

extern "C" void davsim_start(const char* soc, const davsim::BuildOptions* options) {
    using namespace davsim::embedded;
    run_action_or_exit([&] {
        if (current_session == nullptr) {
            std::error_code ignored_error;
            davsim::support::set_base_directory(davsim::fs::current_path(ignored_error));
            current_session = new ProcessSession(soc);
            owner_pid = getpid();
            on_exit(handle_process_exit, nullptr);
            static_cast<void>(std::at_quick_exit([] { handle_process_exit(0, nullptr); }));
        }
        current_session->register_object_file(soc, options);
    });
}
