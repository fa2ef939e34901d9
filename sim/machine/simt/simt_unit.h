// Runs a SIMT function. Its threads run sequentially on one stack. When a thread must wait for another, its stack
// frames, a few hundred bytes, are copied out until it resumes.
#pragma once

#include <boost/context/detail/fcontext.hpp>

#include "isa/instruction.h"
#include "isa/range_collector.h"
#include "sim/machine/simt/simt_access_log.h"

namespace davsim::machine {

class ScalarUnit;
class Watchdog;

class SimtUnit {
public:
    SimtUnit(CoreContext& core, ScalarUnit& scalar_unit, Watchdog& watchdog, Instruction& instruction);

    /// Returns the unit whose threads are running on this host thread, or null.
    static SimtUnit* get_current() { return current_; }
    /// Needed because a thread that stops its core never returns to the unit.
    static void clear_current_unit() { current_ = nullptr; }

    void run_simt_function();

    // Interface for the ABI functions.
    void* handle_access(uint64_t address, uint64_t byte_count, uint32_t kind, const SourceLocation* site);
    void wait_at_barrier() { suspend_thread(State::AtBarrier); }
    void issue_fence();
    const WarpValues& exchange_in_warp(uint64_t value);
    void reconverge_warp() { suspend_thread(State::Converging); }
    void invalidate_cache();
    /// Yields to the other threads, and periodically to the other cores.
    void yield_thread();

private:
    using FiberContext = boost::context::detail::fcontext_t;
    enum class State : uint8_t {
        NotStarted,
        Ready,
        Polling,
        Exchanging,
        Converging,
        Lockstep,  ///< a fence or volatile access waits for the earlier accesses of the warp's other lanes
        AtBarrier,
        Finished,
    };
    using PathCounts = std::array<uint32_t, kPathCounterCount>;

    struct Thread {
        State state = State::NotStarted;
        uint8_t reread_count = 0;                    ///< consecutive repeated reads of `polled_addresses`
        std::array<uint32_t, 4> polled_addresses{};  ///< the low 32 bits of each address
        uint64_t value = 0;                          ///< the value that it exchanges, or the address that it polls
        uint64_t operation_count = 0;
        const CallStack* call_stack = nullptr;
        FiberContext fiber_context = nullptr;
        std::vector<char> saved_stack;
    };

    /// A witness schedule runs warps and lanes in reverse order.
    uint32_t get_scheduled_index(uint32_t index, uint32_t count) const {
        return is_reversed_ ? count - 1 - index : index;
    }
    static bool is_sampled(uint32_t thread) { return thread / kWarpSize % 16 == 0; }

    void run_warp(uint32_t first);
    void resume_thread(uint32_t index);
    [[noreturn]] static void run_new_threads(boost::context::detail::transfer_t from);
    void enter_thread(uint32_t index);
    void leave_thread(State state);
    void suspend_thread(State state);
    void report_uninitialized_poll(uint64_t address);
    bool release_lanes(uint32_t first);
    bool release_barrier();
    void handle_stalled_round();
    void accumulate_path_counts();
    void end_phase();
    void set_time(ThreadClock time);
    void detect_polling(uint64_t address);
    uint32_t handle_sync_access(uint64_t address, uint32_t kind, const SourceLocation* site);
    void* handle_invalid_access(uint64_t address, uint64_t byte_count, uint32_t kind, const SourceLocation* site);
    void set_builtin_variables() const;
    std::span<Thread> get_warp(uint32_t first);
    static void restore_call_stack(const CallStack* call_stack);

    [[gnu::tls_model("initial-exec")]] static inline thread_local SimtUnit* current_ = nullptr;

    CoreContext& core_;
    ScalarUnit& scalar_unit_;
    Watchdog& watchdog_;
    Instruction& instruction_;
    SimtCall& call_;
    SimtAccessLog log_{core_};
    bool is_reversed_;
    RangeCollector out_of_bounds_ranges_;
    std::vector<uint8_t> scratch_buffer_;

    std::vector<Thread> threads_;
    std::vector<ThreadClock> times_;
    uint32_t running_thread_ = 0;
    uint32_t launch_bound_ = 0;
    uint32_t idle_round_count_ = 0;
    bool needs_other_cores_ = false;
    std::array<PathCounts, kWarpSize> lane_paths_{};
    /// The operation counts of the sampled warps: over all paths, and on the longest path.
    uint64_t all_path_operations_ = 0;
    uint64_t longest_path_operations_ = 0;
    char* stack_top_;
    FiberContext scheduler_ = nullptr;
    WarpValues values_{};
};

}  // namespace davsim::machine
