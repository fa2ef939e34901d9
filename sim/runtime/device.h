// The simulated device as host code sees it: its memory, and launches that are checked and timed.
#pragma once

#include <functional>
#include <utility>

#include "sim/analysis/witness_search.h"
#include "sim/checkers/launch_footprint.h"
#include "sim/diagnostics/report.h"
#include "sim/machine/launch.h"
#include "sim/runtime/launch_notes.h"
#include "sim/runtime/options.h"
#include "sim/runtime/tensor.h"

namespace davsim::runtime {

/// The consumer of data that is copied out of GM.
enum class GmConsumer : uint8_t {
    DeclaredOutput,
    HostCode,  ///< Host code may ignore part of what it copies.
};

class Device {
public:
    /// Receives each partial report as soon as it is available, because user code may crash later.
    using ReportSink = std::function<void(const diagnostics::Report& partial_report)>;

    Device(const platform::Platform& platform, const Options& options, ReportSink sink);

    const platform::Platform& get_platform() const { return platform_; }
    machine::GlobalMemory& get_memory() { return memory_; }
    /// Throws BadInput if the allocation fails.
    machine::Allocation& upload_tensor(const TensorSource& tensor, const std::string& name);
    /// Returns findings for the uninitialized bytes among the `byte_count` bytes of GM at `data`.
    std::vector<diagnostics::Finding> find_uninitialized_data(const void* data, uint64_t byte_count,
                                                              GmConsumer consumer) const;
    void publish_report(const diagnostics::Report& partial_report) const {
        sink_(notes_.annotate_findings(partial_report));
    }
    /// Publishes a finding about host code, as part of the latest launch.
    void publish_host_finding(diagnostics::Finding finding) const;

    /// Applies the timeout to each launch instead of the whole run. Used in a process that davsim did not start.
    void enable_per_launch_timeout() { has_per_launch_timeout_ = true; }
    bool zeroes_allocations() const { return options_.zero_allocations; }
    void set_compiler_options(bool auto_sync, bool flushes_cache, machine::SubnormalMode subnormals) {
        prototype_.auto_sync = auto_sync;
        prototype_.flushes_cache = flushes_cache;
        prototype_.subnormals = subnormals;
    }

    /// Returns a launch with this device's settings, which the caller may adjust.
    machine::Launch prepare_launch(std::string kernel, uint64_t block_count, BlockFunction function,
                                   const void* closure) const;
    /// `block` must outlive the launch.
    template <typename Block>
    machine::Launch prepare_launch(std::string kernel, uint64_t block_count, const Block& block) const {
        return prepare_launch(
            std::move(kernel), block_count, [](const void* closure) { (*static_cast<const Block*>(closure))(); },
            &block);
    }
    /// Returns false if the kernel did not complete. The reason is then already published.
    bool run_launch(machine::Launch launch);
    /// Its writes stay uncommitted until the next launch, so it can be rerun as long as its closure is alive.
    const machine::Launch& get_latest_launch() const { return latest_launch_; }
    double get_latest_time_us() const { return latest_time_us_; }
    /// Empty unless the launch set `collects_footprint`.
    checkers::MemoryFootprint take_latest_footprint() { return std::exchange(latest_footprint_, {}); }

private:
    const platform::Platform& platform_;
    machine::GlobalMemory memory_;
    machine::Launch prototype_;
    machine::Launch latest_launch_;
    checkers::MemoryFootprint latest_footprint_;
    double latest_time_us_ = 0;
    uint32_t thread_count_;
    uint32_t launch_count_ = 0;
    bool has_per_launch_timeout_ = false;
    std::optional<fs::path> profile_directory_;
    ReportSink sink_;
    Options options_;
    analysis::WitnessSearch witness_search_;
    LaunchNotes notes_;
};

}  // namespace davsim::runtime
