// Stops a kernel that does not end, and tells an endless loop from a launch that only needs more time.
//
// The evidence comes from a probe, during which every loop iteration calls in with the operands of its exit conditions.
// A finite loop keeps showing new operands or new GM addresses; an endless one repeats them.
#pragma once

#include <atomic>
#include <optional>
#include <string_view>
#include <unordered_set>

#include "isa/instruction.h"
#include "sim/diagnostics/message.h"

namespace davsim::machine {

class CoreContext;
class InstructionIssuer;

/// What the watchdogs of one launch share.
struct LaunchUsage {
    /// An estimate of what the observers' logs and printf hold. It is the same on every host.
    std::atomic<uint64_t> log_byte_count = 0;
    /// A watchdog has stopped its core.
    std::atomic<bool> is_cut_short = false;
};

class Watchdog {
public:
    /// The core calls check_limits after this many instructions.
    static constexpr uint32_t kCheckInterval = 256;

    Watchdog(CoreContext& core, InstructionIssuer& issuer, LaunchUsage& usage)
        : core_(core), issuer_(issuer), usage_(usage) {}

    /// May start a probe or stop the core.
    void check_limits();
    void handle_block_start();
    void handle_completion(const Instruction& instruction) {
        if (instruction.accesses_memory() && instruction.get_if<VectorCall>() == nullptr)
            access_count_ += instruction.footprint->accesses.size();
        if (probe_) observe_accesses(instruction);
    }
    /// `loop` is the code address of the loop's back edge. Returns whether the core must yield.
    bool handle_iteration(const void* loop, uint64_t exit_operand_hash, bool has_no_exit);
    /// While a probe runs, makes the next loop iteration call handle_iteration.
    void request_iteration();

    /// Whether the core has made no progress for long. It may still be waiting for another core.
    bool is_repeating() const;
    /// Whether the core yields early, so that the chip soon learns whether any other core makes progress.
    bool has_short_time_slices() const { return probe_ && (exceeded_limit_ != Limit::None || is_repeating()); }
    /// For the chip, once every core that can run is repeating.
    void report_repetition();
    [[noreturn]] void stop_with_timeout(diagnostics::Message message);

private:
    enum class Limit : uint8_t { None, Time, LogSize };

    struct Probe {
        std::unordered_set<uint64_t> states;
        uint64_t event_count = 0;
        uint64_t last_progress_index = 0;
        uint64_t iteration_count = 0;
    };

    void record_state(uint64_t state);
    void observe_accesses(const Instruction& instruction);
    uint64_t get_min_repeat_count() const;
    bool has_made_progress() const;
    [[noreturn]] void stop_inconclusive(std::string_view evidence);

    CoreContext& core_;
    InstructionIssuer& issuer_;
    LaunchUsage& usage_;
    uint64_t access_count_ = 0;
    uint64_t log_byte_count_ = 0;
    uint32_t probe_count_ = 0;
    uint32_t endless_slice_count_ = 0;
    Limit exceeded_limit_ = Limit::None;
    bool is_past_grace_ = false;
    std::optional<Probe> probe_;
    /// The context's `next_poll`, while request_iteration overrides it.
    uint64_t time_slice_end_ = 0;
};

}  // namespace davsim::machine
