// The execution context of one block: its fiber and state, its memories and registers, and its observers. Every part of
// a core uses the context, and the context uses none of those parts.
#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "isa/vector_unit.h"
#include "sim/machine/core/call_stack_interner.h"
#include "sim/machine/core/fiber.h"
#include "sim/machine/core/observer_list.h"
#include "sim/machine/launch.h"

namespace davsim::machine {

struct LaunchUsage;

/// The large allocations of a core. A host thread reuses them for successive blocks, which keeps them in its cache.
struct CoreStorage {
    explicit CoreStorage(uint32_t ub_bytes);

    std::unique_ptr<uint8_t[]> memory;
    UnifiedBuffer ub;
    VectorUnit vector_unit;
    Fiber fiber;
};

/// The state that the cores of one host thread share.
struct WorkerContext {
    ProgramCache programs;
    /// Set when the launch requires serial execution. Null if execution is already serial.
    std::atomic<bool>* speculation_failed = nullptr;
    LaunchUsage* usage = nullptr;
};

class CoreContext {
public:
    enum class State : uint8_t {
        Ready,
        Blocked,   ///< until other cores arrive, or permanently
        Deferred,  ///< the schedule delays it until no other core can run
        Finished,
        Aborted,  ///< after an error that it has reported
        Unsupported,
    };

    CoreContext(const Launch& launch, uint32_t block, CoreStorage& storage, WorkerContext& worker);
    CoreContext(const CoreContext&) = delete;
    CoreContext& operator=(const CoreContext&) = delete;

    const Launch& get_launch() const { return launch_; }
    uint32_t get_block() const { return static_cast<uint32_t>(registers.block); }
    CoreKind get_kind() const { return launch_.core_kind; }
    ProgramCache& get_program_cache() { return worker_.programs; }

    State get_state() const { return state_; }
    const std::string& get_missing_feature() const { return missing_feature_; }
    /// Whether the kernel function has returned. After that, the core only drains its pipes.
    bool has_returned() const { return has_returned_; }
    void mark_ready() { state_ = State::Ready; }
    /// Yields to the chip, and returns when the chip resumes the core.
    void suspend_kernel(State state);
    [[noreturn]] void stop_kernel(State state);
    [[noreturn]] void abort_unsupported(std::string feature);
    /// Reports an error where the core has last paused, and ends it.
    void abort_paused_core(diagnostics::Message message);
    /// Called when the result depends on the order of cores. Aborts a parallel run, so that the launch is redone
    /// serially.
    void require_serial_execution();

    const CallStack* capture_call_stack() { return call_stacks_.capture_call_stack(); }
    /// Returns the kernel's call stack at its last yield.
    const CallStack* get_last_stack() const { return last_stack_; }
    const ObserverList& get_observers() const { return observers_; }
    /// `is_error` overrides the default severity of the rule of `message`.
    void report_diagnostic(diagnostics::Message message, std::optional<bool> is_error = {});

    UnifiedBuffer get_ub() const { return storage_.ub; }
    VectorUnit& get_vector_unit() { return storage_.vector_unit; }
    const VectorUnit& get_vector_unit() const { return storage_.vector_unit; }
    /// The control register as vector instructions see it, with the build's choice for subnormals.
    uint64_t get_vector_control() const {
        return (registers.control & ~ControlRegisters::kKeepsSubnormals) |
               (launch_.subnormals.keeps_in_simd ? ControlRegisters::kKeepsSubnormals : 0);
    }
    Allocation* find_nearest_allocation(uint64_t address) const {
        if (recent_allocation_ == nullptr || !recent_allocation_->contains(address, 1))
            recent_allocation_ = launch_.memory->find_nearest_allocation(address);
        return recent_allocation_;
    }
    /// Returns the host address of a range, or null if any part of it is out of bounds. A write to GM is recorded for
    /// rollback.
    uint8_t* translate_address(MemorySpace space, AccessMode mode, uint64_t address, uint64_t byte_count);

    ControlRegisters registers;
    std::string printed_text;

protected:
    ~CoreContext() = default;

    void add_observer(std::unique_ptr<CoreObserver> observer) { observers_.add_observer(std::move(observer)); }
    /// Prepares the fiber to run `body`, after which the state is `Finished`.
    void start_fiber(std::function<void()> body, InstructionBuffer instruction_buffer, uint64_t first_poll);
    /// Runs the fiber until it suspends, ends or faults.
    void resume_fiber();
    void call_kernel();

private:
    const Launch& launch_;
    CoreStorage& storage_;
    WorkerContext& worker_;
    State state_ = State::Ready;
    bool has_returned_ = false;
    std::string missing_feature_;
    /// The value of `davsim_context` while the core is suspended.
    KernelContext context_{};
    std::function<void()> body_;
    ObserverList observers_;
    CallStackInterner call_stacks_;
    const CallStack* last_stack_ = nullptr;
    mutable Allocation* recent_allocation_ = nullptr;
};

}  // namespace davsim::machine
