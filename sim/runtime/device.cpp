#include "sim/runtime/device.h"

#include <fmt/core.h>

#include "sim/analysis/output_snapshot.h"
#include "sim/analysis/poison_rerun.h"
#include "sim/analysis/race_triage.h"
#include "sim/analysis/redundant_sync.h"
#include "sim/analysis/suppression.h"
#include "sim/checkers/scalar_code.h"
#include "sim/checkers/taint_origin.h"
#include "sim/support/process_pool.h"
#include "sim/support/run_status.h"
#include "sim/trace/launch_recorder.h"

namespace davsim::runtime {
namespace {

constexpr uint32_t kMaxBlockCount = 65535;

void save_profile(const diagnostics::Profile& profile, const fs::path& directory) {
    for (const auto& [name, contents] : profile.files) support::write_file(directory / name, contents);
}

support::Deadline compute_deadline(const Options& options) {
    return support::Deadline::from_timeout(options.timeout_seconds.value_or(Options::kDefaultTimeoutSeconds));
}

/// Records `launch` in a separate run, after the reruns that may change its findings. A launch that did not complete
/// runs until its deadline, but for at least 200 ms.
void rerun_with_recorder(machine::Launch launch, uint32_t index, const analysis::SimulationResult& first_run,
                         trace::RecordingOptions& recording_options) {
    if (recording_options.launch.value_or(index) != index) return;
    launch.deadline = first_run.execution.is_cut_short ? support::Deadline::from_timeout(0.2) : support::Deadline();
    const analysis::OutputSnapshot first_outputs(*launch.memory);
    launch.memory->roll_back();
    trace::LaunchRecorder recorder(launch, index, first_run.result.placements, recording_options);
    analysis::simulate_launch(launch, 1, &recorder);
}

}  // namespace

Device::Device(const platform::Platform& platform, const Options& options, ReportSink sink)
    : platform_(platform),
      memory_(platform.memory_bytes, options.seed.value_or(0)),
      thread_count_(options.thread_count.value_or(support::get_available_cpu_count())),
      sink_(std::move(sink)),
      options_(options) {
    prototype_.platform = &platform;
    prototype_.memory = &memory_;
    if (options.profile_directory) profile_directory_ = fs::absolute(*options.profile_directory);
    prototype_.profile = profile_directory_.has_value();
    prototype_.records_coverage = options.records_coverage;
    prototype_.ub_bytes = platform.ub_bytes;
    prototype_.auto_sync = options.auto_sync.value_or(true);
    prototype_.flushes_cache = options.dcache_flush.value_or(true);
    prototype_.subnormals = options.subnormals;
    prototype_.schedule = machine::Schedule::from_string(options.schedule.value_or("issue"));
    prototype_.seed = options.seed.value_or(0);
    prototype_.deadline = compute_deadline(options);
}

machine::Allocation& Device::upload_tensor(const TensorSource& tensor, const std::string& name) {
    const support::SimulatorScope scope;
    machine::Allocation* const allocation = memory_.allocate(tensor.type.get_byte_count(), name);
    if (allocation == nullptr)
        throw support::BadInput(
            fmt::format("cannot allocate '{}', a {}: out of device or host memory", name, tensor.type.to_string()));
    if (tensor.has_contents()) allocation->record_host_write(0, allocation->size());
    tensor.write_values(allocation->data(), prototype_.seed, name);
    return *allocation;
}

std::vector<diagnostics::Finding> Device::find_uninitialized_data(const void* data, uint64_t byte_count,
                                                                  GmConsumer consumer) const {
    const auto address = reinterpret_cast<uint64_t>(data);
    const machine::Allocation* const allocation = memory_.find_nearest_allocation(address);
    if (allocation == nullptr) return {};
    const uint64_t begin = address - allocation->get_address();
    std::vector<diagnostics::Finding> findings = davsim::checkers::find_undefined_bytes(
        *allocation, begin, begin + byte_count, consumer == GmConsumer::DeclaredOutput);
    for (diagnostics::Finding& finding : findings) finding.launch = std::max(launch_count_, 1U) - 1;
    analysis::apply_suppressions(options_.suppressions, findings);
    return findings;
}

void Device::publish_host_finding(diagnostics::Finding finding) const {
    finding.launch = std::max(launch_count_, 1U) - 1;
    diagnostics::Report partial_report;
    partial_report.findings.push_back(std::move(finding));
    analysis::apply_suppressions(options_.suppressions, partial_report.findings);
    publish_report(partial_report);
}

machine::Launch Device::prepare_launch(std::string kernel, uint64_t block_count, BlockFunction function,
                                       const void* closure) const {
    machine::Launch launch = prototype_;
    launch.kernel = std::move(kernel);
    launch.block_count = static_cast<uint32_t>(std::min<uint64_t>(block_count, UINT32_MAX));
    launch.function = function;
    launch.closure = closure;
    if (has_per_launch_timeout_) launch.deadline = compute_deadline(options_);
    return launch;
}

bool Device::run_launch(machine::Launch launch) {
    const support::SimulatorScope scope;
    const uint32_t index = launch_count_++;
    diagnostics::Report host_part;
    host_part.findings = checkers::take_host_code_findings();
    if (!host_part.findings.empty()) publish_report(host_part);
    diagnostics::Report partial_report;
    if (launch.block_count == 0 || launch.block_count > kMaxBlockCount) {
        partial_report.findings.push_back(diagnostics::make_finding(make_message<rule::kTilingBlockCount>(
            {{"kernel", launch.kernel}, {"block_count", launch.block_count}, {"max", kMaxBlockCount}})));
        partial_report.findings.back().launch = index;
        publish_report(partial_report);
        return false;
    }
    if (launch.schedule.has_target() && launch.schedule.target_launch != index) launch.schedule = {};

    memory_.commit();
    latest_launch_ = launch;
    analysis::SimulationResult simulation = analysis::simulate_and_triage(launch, thread_count_);
    latest_footprint_ = std::move(simulation.footprint);
    latest_time_us_ = simulation.result.summary.time_us;
    launch.collects_footprint = false;
    analysis::rerun_with_poison_patterns(launch, simulation);
    if (simulation.execution.is_complete) {
        analysis::apply_suppressions(options_.suppressions, simulation.result.findings);
        if (options_.find_witnesses) witness_search_.add_witnesses_and_fixes(launch, index, thread_count_, simulation);
        if (options_.analyze_redundant_sync)
            partial_report.sync_analyses = analysis::find_redundant_sync(launch, thread_count_, simulation);
        if (options_.after_launch) options_.after_launch(launch, partial_report);
    }
    if (options_.recording) rerun_with_recorder(launch, index, simulation, *options_.recording);
    simulation.uninitialized.commit_undefined_ranges();
    static_cast<void>(
        std::fwrite(simulation.execution.printed_text.data(), 1, simulation.execution.printed_text.size(), stdout));
    notes_.collect_notes(simulation.result, partial_report);
    partial_report.launches.push_back(simulation.result.summary);
    partial_report.findings = std::move(simulation.result.findings);
    for (diagnostics::Finding& finding : partial_report.findings) finding.launch = index;
    if (const auto& profile = simulation.result.profile) {
        partial_report.notes.push_back(profile->text);
        save_profile(*profile, index == 0 ? *profile_directory_ : *profile_directory_ / fmt::format("launch{}", index));
    }
    partial_report.executed_sites = std::move(simulation.result.executed_sites);
    partial_report.unsupported = simulation.execution.missing_feature;
    publish_report(partial_report);
    return simulation.execution.is_complete;
}

}  // namespace davsim::runtime
