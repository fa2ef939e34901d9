// Ends a core's time slices, so that a core that polls cannot starve the others.
#pragma once

#include <cstdint>

namespace davsim::machine {

class CoreContext;
class Pipes;
class ScalarUnit;
class VectorFunctionRecorder;
class Watchdog;

class TimeSlicer {
public:
    /// The number of scalar operations in one time slice.
    static constexpr uint64_t kTimeSliceOperations = 1U << 18U;

    TimeSlicer(CoreContext& core, Pipes& pipes, ScalarUnit& scalar_unit, VectorFunctionRecorder& recorder,
               Watchdog& watchdog)
        : core_(core), pipes_(pipes), scalar_unit_(scalar_unit), recorder_(recorder), watchdog_(watchdog) {}

    /// Yields to the other cores, and aborts the kernel if the deadline has passed.
    void end_time_slice();
    /// The same, except inside a vector function, where it does nothing.
    void end_time_slice_early();

private:
    CoreContext& core_;
    Pipes& pipes_;
    ScalarUnit& scalar_unit_;
    VectorFunctionRecorder& recorder_;
    Watchdog& watchdog_;
    uint32_t time_slice_count_ = 0;
};

}  // namespace davsim::machine
