#include "sim/checkers/happens_before.h"

#include <bit>
#include <numeric>

namespace davsim::checkers {
namespace {

constexpr auto kPipeIndices = [] {
    std::array<uint32_t, kPipeClockWidth> indices{};
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}();

/// Returns `clock` with its entry for `pipe` set to `seq`.
VectorClock advance_clock(const VectorClock& clock, Pipe pipe, uint32_t seq) {
    const PipeClockVector local_clock = std::bit_cast<PipeClockVector>(kPipeIndices) == static_cast<uint32_t>(pipe)
                                            ? seq
                                            : std::bit_cast<PipeClockVector>(clock.local);
    return {std::bit_cast<PipeClock>(local_clock), clock.remote};
}

}  // namespace

Ordering get_ordering(const InstructionInfo& earlier, bool earlier_writes, const InstructionInfo& later,
                      const VectorClock& clock) {
    if (clock.local[earlier.pipe] >= earlier.seq) return Ordering::Ordered;
    if (earlier.pipe == later.pipe) {
        if (!completes_out_of_order(later.pipe)) return Ordering::Ordered;
        const bool is_reorderable = earlier.seq < later.seq ? may_reorder(later.position, earlier.position)
                                                            : may_reorder(earlier.position, later.position);
        return is_reorderable ? Ordering::Unordered : Ordering::Tolerated;
    }
    // A scalar read completes before the next issue. A scalar store formally needs a flag, but kernels rarely use one.
    if (earlier.pipe == Pipe::S && earlier.seq < later.seq)
        return earlier_writes ? Ordering::Tolerated : Ordering::Ordered;
    // Reset is implemented as if its barriers drained the pipes. Whether they do is unknown.
    return earlier.position.reset_count == later.position.reset_count ? Ordering::Unordered : Ordering::Tolerated;
}

class HappensBefore::CoreClockTracker : public machine::CoreObserver {
public:
    CoreClockTracker(HappensBefore& happens_before, uint32_t block)
        : happens_before_(happens_before), block_(block), block_state_(happens_before.cores_[block]) {
        block_state_.clocks_by_slot = &clocks_by_slot_;
        if (happens_before.launch_.tracks_gm_flags)
            flag_reader_ = std::make_unique<GmFlags::Reader>(happens_before.gm_flags_);
    }

    uint8_t get_event_mask() const override { return kIssued | kStarted | (flag_reader_ != nullptr ? kFinished : 0); }

    void handle_issue(const Instruction& instruction) override {
        if (instruction.slot >= clocks_by_slot_.size()) clocks_by_slot_.resize(instruction.slot + 1);
        clocks_by_slot_[instruction.slot] = pipe_clocks_[Pipe::S];
        if (instruction.is_pre_read()) block_state_.pre_read_clocks[instruction.slot] = pipe_clocks_[Pipe::S];
        last_issued_seq_ = instruction.seq;
        if (instruction.get_if<Signal>() != nullptr) signal_clocks_.emplace_back();
    }

    void handle_start(const Instruction& instruction) override {
        const Pipe pipe = instruction.pipe;
        VectorClock& clock = pipe_clocks_[pipe];
        merge_clock(clock, clocks_by_slot_[instruction.slot]);
        if (const auto* wait = instruction.get_if<Wait>()) {
            for (const uint32_t signal : wait->after) {
                if (signal != 0) merge_clock(clock, signal_clocks_[signal - 1]);
            }
            if (wait->channel.kind == Channel::kDrain) clock = advance_clock(clock, Pipe::S, instruction.seq);
        } else if (const auto* signal = instruction.get_if<Signal>()) {
            signal_clocks_[signal->number - 1] = advance_clock(clock, pipe, instruction.seq);
        } else if (instruction.get_if<Barrier>() != nullptr) {
            clock = advance_clock(clock, pipe, instruction.seq);
        } else if (const auto* cross_core_set = instruction.get_if<CrossCoreSet>()) {
            VectorClock& arrival = block_state_.arrivals[{cross_core_set->flag, cross_core_set->round}] = clock;
            arrival.local[pipe] = arrival.local[Pipe::S] = instruction.seq;
        } else if (const auto* cross_core_wait = instruction.get_if<CrossCoreWait>()) {
            const CrossCoreClock* remote_clock =
                block_state_.releases.extract({cross_core_wait->flag, cross_core_wait->round}).mapped();
            merge_clock(clock, {get_pipe_clock(remote_clock, block_), remote_clock});
        }
        clocks_by_slot_[instruction.slot] = clock;
    }

    void handle_completion(const Instruction& instruction) override {
        // On a DMA pipe, a signal starts before the preceding copies have acquired any clock, so it merges their clocks
        // at completion.
        if (const auto* signal = instruction.get_if<Signal>())
            merge_clock(signal_clocks_[signal->number - 1], {{}, pipe_clocks_[instruction.pipe].remote});
        flag_reader_->handle_completion(instruction, [&](const CrossCoreClock* released) {
            acquire_clock(pipe_clocks_[instruction.pipe], released);
            merge_clock(clocks_by_slot_[instruction.slot], {{}, pipe_clocks_[instruction.pipe].remote});
        });
        const CrossCoreClock* published_clock = nullptr;
        for (const Access& access : instruction.footprint->accesses) {
            if (access.space != MemorySpace::GM || !access.is_write()) continue;
            if (published_clock == nullptr)
                published_clock = publish_clock(clocks_by_slot_[instruction.slot], instruction);
            happens_before_.gm_flags_.record_release(access, published_clock);
        }
    }

    void handle_gm_release(machine::GmFlagValue flag, const machine::GmFlagValue* earlier) override {
        VectorClock clock = pipe_clocks_[Pipe::S];
        clock.local[Pipe::S] = last_issued_seq_;
        happens_before_.flag_clocks_[flag] = happens_before_.clocks_.join(
            earlier != nullptr ? happens_before_.flag_clocks_[*earlier] : nullptr, publish_clock(clock));
    }

    void handle_gm_acquire(machine::GmFlagValue flag) override {
        acquire_clock(pipe_clocks_[Pipe::S], happens_before_.flag_clocks_[flag]);
    }

private:
    void acquire_clock(VectorClock& clock, const CrossCoreClock* remote_clock) {
        if (remote_clock == nullptr) return;
        const CrossCoreClock* const previous_clock = clock.remote;
        merge_clock(clock, {get_pipe_clock(remote_clock, block_), remote_clock});
        if (clock.remote != previous_clock) ++happens_before_.epoch_;
    }

    /// Returns the clock that a store by `instruction` releases. Only a DMA pipe may still have earlier work in flight.
    const CrossCoreClock* publish_clock(VectorClock clock, const Instruction& instruction) {
        clock.local[Pipe::S] = instruction.seq;
        // SIMT threads must fence their own stores, which `get_thread_ordering` checks.
        if (!completes_out_of_order(instruction.pipe))
            clock.local[instruction.pipe] = instruction.seq - (instruction.get_if<SimtCall>() != nullptr ? 1 : 0);
        return publish_clock(clock);
    }

    const CrossCoreClock* publish_clock(const VectorClock& clock) {
        return happens_before_.clocks_.update(clock.remote, std::array{std::pair(block_, clock.local)});
    }

    void merge_clock(VectorClock& clock, const VectorClock& other) {
        merge_pipe_clock(clock.local, other.local);
        if (other.remote != nullptr && other.remote != clock.remote)
            clock.remote = join_remote_clocks(clock.remote, other.remote);
    }

    [[gnu::noinline]] const CrossCoreClock* join_remote_clocks(const CrossCoreClock* a, const CrossCoreClock* b) {
        if (last_join_.first != std::pair(a, b)) last_join_ = {{a, b}, happens_before_.clocks_.join(a, b)};
        return last_join_.second;
    }

    HappensBefore& happens_before_;
    uint32_t block_;
    BlockState& block_state_;
    std::unique_ptr<GmFlags::Reader> flag_reader_;
    uint32_t last_issued_seq_ = 0;
    PerPipe<VectorClock> pipe_clocks_{};
    std::vector<VectorClock> clocks_by_slot_;
    std::vector<VectorClock> signal_clocks_;
    std::pair<std::pair<const CrossCoreClock*, const CrossCoreClock*>, const CrossCoreClock*> last_join_{};
};

std::unique_ptr<machine::CoreObserver> HappensBefore::create_core_observer(const machine::CoreView& core) {
    return std::make_unique<CoreClockTracker>(*this, core.get_block());
}

void HappensBefore::handle_barrier_release(const machine::BarrierRelease& release) {
    const Round round{release.flag, release.round};
    std::vector<CrossCoreClockPool::BlockClock> arrivals;
    const CrossCoreClock* joined_clock = nullptr;
    for (const uint32_t block : release.senders) {
        const VectorClock arrival = cores_[block].arrivals.extract(round).mapped();
        arrivals.emplace_back(block, arrival.local);
        joined_clock = clocks_.join(joined_clock, arrival.remote);
    }
    const CrossCoreClock* released_clock = clocks_.update(joined_clock, arrivals);
    for (const uint32_t block : release.receivers) cores_[block].releases[round] = released_clock;
    ++epoch_;
}

}  // namespace davsim::checkers
