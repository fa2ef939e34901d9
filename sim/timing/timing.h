// The observer that computes each instruction's cycles. Times depend only on instruction dependencies, not on the
// schedule.
#pragma once

#include "sim/checkers/result_observer.h"
#include "sim/machine/launch.h"
#include "sim/timing/log.h"
#include "sim/timing/timeline.h"

namespace davsim::timing {

class TimingModel : public checkers::ResultObserver {
public:
    /// Also fills `timeline`, unless it is null.
    TimingModel(const machine::Launch& launch, Timeline* timeline);

    std::unique_ptr<machine::CoreObserver> create_core_observer(const machine::CoreView& core) override;
    void handle_barrier_release(const machine::BarrierRelease& release) override;
    void handle_launch_end(diagnostics::LaunchResult& result) override;

private:
    const machine::Launch& launch_;
    Timeline* timeline_;
    LaunchLog log_;
};

}  // namespace davsim::timing
