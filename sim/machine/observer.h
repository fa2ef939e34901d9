// The interfaces through which checkers, timing and tools observe a launch. The machine depends on none of the
// implementations.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "isa/instruction.h"
#include "isa/thread_access.h"
#include "sim/diagnostics/message.h"

namespace davsim::machine {

class CoreContext;
class CoreView;
struct UbBuffer;

/// A rule violation that is detected at the call itself, without analysis.
struct Diagnostic {
    diagnostics::Message message;
    /// Overrides the default severity of the rule of `message`.
    std::optional<bool> is_error;
    const CallStack* stack;
};

/// Reports a Diagnostic at the kernel's current call to all observers of a core. The call still executes.
class DiagnosticReporter {
public:
    explicit DiagnosticReporter(CoreContext& core) : core_(core) {}
    /// `is_error` overrides the default severity of the rule of `message`.
    void report_message(diagnostics::Message message, std::optional<bool> is_error = {}) const;

private:
    CoreContext& core_;
};

/// A GM flag `address` and `value`. A core that reads `value` acquires the vector clock of the core that stored it.
struct GmFlagValue {
    uint64_t address;
    int32_t value;
    auto operator<=>(const GmFlagValue&) const = default;
};

/// A cache clean or a cache line preload by the scalar unit.
struct CacheControl {
    CacheClean scope;
    uint64_t address;
    bool is_preload = false;
    const CallStack* stack = nullptr;
};

/// Observes one block. It is called only on that block's thread, so it needs no lock.
class CoreObserver {
public:
    /// Queue synchronization has separate bits, because it makes up most instructions and few observers need it.
    enum EventMask : uint8_t {
        kIssuedWork = 1,
        kIssuedSync = 2,
        kIssuedQueueSync = 4,
        kIssued = 7,
        kFinishedWork = 8,
        kFinishedSync = 16,
        kFinishedQueueSync = 32,
        kFinished = 56,
        kStarted = 64,
        kTensorCalls = 128,
        kAllEvents = 255
    };

    virtual ~CoreObserver() = default;
    /// Selects the events for the next five callbacks. The other callbacks are rare, and are always called.
    virtual uint8_t get_event_mask() const { return 0; }
    /// Called in program order.
    virtual void handle_issue(const Instruction& /*instruction*/) {}
    /// Called in program order within each pipe. A wait starts when it is satisfied.
    virtual void handle_start(const Instruction& /*instruction*/) {}
    /// Called after the instruction has executed. Only on a DMA pipe can other events occur between its start and its
    /// completion.
    virtual void handle_completion(const Instruction& /*instruction*/) {}
    /// Called with the extent of a tensor call as the kernel gave it. `lane_count` is the number of lanes per repeat.
    virtual void handle_extent(const Extent& /*extent*/, uint32_t /*lane_count*/, DiagnosticReporter /*reporter*/) {}
    /// Called before an element-wise tensor call is issued. Its extent has been resolved, and is not empty.
    virtual void handle_tensor_call(const TensorCall& /*call*/, DiagnosticReporter /*reporter*/) {}

    /// Called during a SIMT call, at each thread barrier and when all threads have returned.
    virtual void handle_thread_barrier(const Instruction& /*instruction*/, const SimtPhase& /*phase*/) {}
    virtual void handle_allocation(const UbBuffer& /*buffer*/) {}
    virtual void handle_cache_control(const CacheControl& /*control*/) {}
    virtual void handle_diagnostic(const Diagnostic& /*fault*/) {}
    /// Called only in serial execution. For an atomic add, `earlier` is the previous value, whose clock is released
    /// too.
    virtual void handle_gm_release(GmFlagValue /*flag*/, const GmFlagValue* /*earlier*/) {}
    virtual void handle_gm_acquire(GmFlagValue /*flag*/) {}
    /// Called when the block has completed or is permanently blocked. The core is destroyed afterward.
    virtual void handle_block_end() {}
};

/// Each block in `senders` has set a cross-core flag, which satisfies one wait of each block in `receivers`.
struct BarrierRelease {
    uint8_t flag;
    uint32_t round;
    std::span<const uint32_t> senders;
    std::span<const uint32_t> receivers;
};

/// Observes one launch.
class Observer {
public:
    virtual ~Observer() = default;
    /// Called on the block's thread, possibly concurrently for different blocks. The core owns the result.
    virtual std::unique_ptr<CoreObserver> create_core_observer(const CoreView& core) = 0;
    /// Called while no core is running, before any waiting core is released.
    virtual void handle_barrier_release(const BarrierRelease& /*release*/) {}
};

}  // namespace davsim::machine
