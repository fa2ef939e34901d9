#pragma once

#include <vector>

#include "sim/checkers/race.h"
#include "sim/machine/schedule.h"

namespace davsim::analysis {

/// Returns schedules under which the later access of the first or last conflict of `race` executes first.
std::vector<machine::Schedule> make_reversing_schedules(const checkers::Race& race);

}  // namespace davsim::analysis
