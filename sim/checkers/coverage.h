// Lists the source lines that a launch has executed, so that a comparison can tell a fixed line from a skipped one.
#pragma once

#include <memory>

#include "sim/checkers/result_observer.h"

namespace davsim::checkers {

/// Adds `executed_sites` to the launch's result.
std::unique_ptr<ResultObserver> create_coverage_observer();

}  // namespace davsim::checkers
