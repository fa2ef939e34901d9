// The race description that all race checkers share, and the data that re-runs need about a race.
#pragma once

#include "sim/checkers/happens_before.h"

namespace davsim::checkers {

struct RaceAccess {
    InstructionInfo instruction_info;
    uint32_t block;
    AccessMode mode;
    /// Within a vector function: the index in its list of register instructions, and whether scalar code made the
    /// access.
    uint32_t op_index = 0;
    bool is_scalar_op = false;
    /// Nonzero for SIMT threads. Within a SIMT function, `op_index` is the thread index.
    uint8_t sharing = 0;
};

/// Two unordered accesses, in the order in which this run made them.
struct Conflict {
    RaceAccess earlier;
    RaceAccess later;

    bool is_cross_core() const { return earlier.block != later.block; }
    bool is_within_instruction() const {
        return !is_cross_core() && earlier.instruction_info.seq == later.instruction_info.seq;
    }
    bool is_between_threads() const { return is_within_instruction() && later.sharing != 0; }
};

/// The first and the last of the conflicts that one finding represents.
struct Race {
    Conflict first;
    Conflict last;
    /// The call stacks whose rule and memory the finding lists.
    std::set<std::pair<const CallStack*, const CallStack*>> listed_stacks = {};
};

/// Returns the conflicts that `finding` represents, or null if it is not a race within a launch.
inline const Race* find_race(const diagnostics::Finding& finding) { return std::any_cast<Race>(&finding.checker_data); }

/// `clock` is the vector clock of `later`.
Ordering get_ordering(const RaceAccess& earlier, const RaceAccess& later, const VectorClock& clock);
/// Returns the ordering of accesses by two SIMT threads, on the same or different cores, that no barrier orders.
Ordering get_thread_ordering(const RaceAccess& a, const RaceAccess& b);

struct NamedRegion {
    diagnostics::Message name;
    uint64_t start;
    std::string id;  ///< for `Finding::memory`
    MemorySpace space;
};
NamedRegion make_ub_region(const machine::CoreView& core, uint64_t pointer);
NamedRegion make_gm_region(const machine::Allocation& allocation, uint64_t start);

/// "race.raw", "race.cores.write-write" and so on.
const MessageTemplate& find_race_rule(const Conflict& conflict);
/// `begin` and `end` are addresses in `region`.
void describe_race(diagnostics::Finding& finding, RaceAccess a, RaceAccess b, const NamedRegion& region, uint64_t begin,
                   uint64_t end);

/// Adds a race finding unless `ordering` is Ordered. `get_region()` returns the NamedRegion that contains [begin, end).
/// Returns the finding, or null if there is none.
template <typename GetRegion>
diagnostics::Finding* report_race(FindingLog& log, Ordering ordering, const RaceAccess& earlier,
                                  const RaceAccess& later, uint64_t begin, uint64_t end, GetRegion get_region) {
    if (ordering == Ordering::Ordered) return nullptr;
    // All hazards of one pair of lines are one finding, so they share a key. `describe_race` sets the actual rule.
    const FindingLog::Key key{rule::kRaceRaw, ordering == Ordering::Unordered, earlier.instruction_info.site,
                              later.instruction_info.site};
    diagnostics::Finding& finding = log.add(later.block, key, [&](diagnostics::Finding& first) {
        describe_race(first, earlier, later, get_region(), begin, end);
    });
    Race& race = std::any_cast<Race&>(finding.checker_data);
    race.last = {earlier, later};
    // A helper function's lines race on whichever buffer each caller passes.
    if (race.listed_stacks.insert({earlier.instruction_info.stack, later.instruction_info.stack}).second &&
        finding.count > 1)
        finding.add_variant(std::string(diagnostics::get_rule_id(find_race_rule({earlier, later}))), get_region().id);
    return &finding;
}

}  // namespace davsim::checkers
