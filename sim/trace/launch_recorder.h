// The observer that creates a Recording. It needs the serial execution order, so a recorded launch runs on one thread.
#pragma once

#include <map>
#include <unordered_map>

#include "sim/checkers/result_observer.h"
#include "sim/checkers/uninitialized_checker.h"
#include "sim/machine/launch.h"
#include "sim/timing/timeline.h"
#include "sim/trace/recording.h"
#include "sim/trace/recording_file.h"
#include "sim/trace/request.h"

namespace davsim::trace {

class LaunchRecorder : public checkers::ResultObserver {
public:
    /// `placements` come from an earlier run of `launch`, because each block's core must be known before recording
    /// starts.
    LaunchRecorder(const machine::Launch& launch, uint32_t index,
                   std::span<const diagnostics::BlockPlacement> placements, RecordingOptions& options);

    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override;
    void handle_barrier_release(const machine::BarrierRelease& release) override;
    /// Appends the recording to the file in `options_`. The timing model must already have filled `timeline`.
    void handle_launch_end(diagnostics::LaunchResult& result) override;

    /// The timing model fills `timeline`, and the uninitialized-data checker fills `undefined_range_queries`.
    timing::Timeline timeline;
    std::vector<checkers::UndefinedRangeQuery> undefined_range_queries;

private:
    class BlockRecorder;
    /// A block, a cross-core flag and a round.
    using BarrierKey = std::tuple<uint32_t, uint8_t, uint32_t>;

    uint32_t intern_location(const SourceLocation* site);
    uint32_t intern_call_stack(const CallStack* stack);
    uint32_t intern_program(const ProgramCache::Program& program);
    uint32_t get_tensor_index(const machine::Allocation& allocation) const { return tensor_indices_.at(&allocation); }
    bool try_reserve_bytes(uint64_t bytes);
    void assign_cycles(std::span<const diagnostics::BlockPlacement> placements);
    void assign_causes();

    RecordingOptions& options_;
    RecordingWriter writer_;
    Recording recording_;
    std::unordered_map<const SourceLocation*, uint32_t> location_indices_;
    std::unordered_map<const CallStack*, uint32_t> call_indices_;
    std::unordered_map<ProgramCache::Program, uint32_t> program_indices_;
    std::unordered_map<const machine::Allocation*, uint32_t> tensor_indices_;
    std::map<BarrierKey, uint32_t> arrivals_;
    std::map<BarrierKey, uint32_t> awaits_;
    struct BarrierKeys {
        std::vector<BarrierKey> senders;
        std::vector<BarrierKey> receivers;
    };
    std::vector<BarrierKeys> barrier_releases_;
};

}  // namespace davsim::trace
