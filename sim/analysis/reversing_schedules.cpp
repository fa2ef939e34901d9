#include "sim/analysis/reversing_schedules.h"

namespace davsim::analysis {

std::vector<machine::Schedule> make_reversing_schedules(const checkers::Race& race) {
    std::vector<machine::Schedule> schedules;
    for (const checkers::Conflict* conflict : {&race.first, &race.last}) {
        const checkers::RaceAccess& earlier = conflict->earlier;
        if (conflict->is_within_instruction()) {
            // The order of all threads is reversed, regardless of which two conflict.
            if (earlier.op_index >= conflict->later.op_index && !conflict->is_between_threads()) continue;
            schedules.push_back(machine::Schedule::make_targeted_schedule(machine::Schedule::kOvertake, earlier.block,
                                                                          earlier.instruction_info.seq));
            schedules.back().earlier_op = earlier.op_index;
            schedules.back().later_op = conflict->later.op_index;
            continue;
        }
        if (earlier.instruction_info.pipe != Pipe::S)
            schedules.push_back(machine::Schedule::make_targeted_schedule(machine::Schedule::kHold, earlier.block,
                                                                          earlier.instruction_info.seq));
        if (conflict->is_cross_core())
            schedules.push_back(machine::Schedule::make_targeted_schedule(machine::Schedule::kLate, earlier.block,
                                                                          earlier.instruction_info.seq));
    }
    return schedules;
}

}  // namespace davsim::analysis
