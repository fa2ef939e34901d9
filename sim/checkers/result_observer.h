// The interface of the observers that contribute to a launch's result.
#pragma once

#include "sim/diagnostics/report.h"
#include "sim/machine/observer.h"

namespace davsim::checkers {

class ResultObserver : public machine::Observer {
public:
    /// Called once, after the machine has returned, and never for a run that it has rolled back.
    virtual void handle_launch_end(diagnostics::LaunchResult& result) = 0;
};

}  // namespace davsim::checkers
