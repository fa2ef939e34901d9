// The earlier accesses to a byte range with which a new access must be compared.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/checkers/race.h"

namespace davsim::checkers {

/// Keeps the latest access of each mode from each pipe of each block. The accesses are grouped by source location,
/// so that comparing N blocks with each other does not take O(N^2) time.
class AccessSet {
public:
    void insert(const RaceAccess& access) {
        const auto get_key = [](const RaceAccess& side) { return std::pair(side.block, side.instruction_info.pipe); };
        Group* site_group = nullptr;
        for (Group& group : groups_) {
            if (group.mode != access.mode) continue;
            if (group.site == access.instruction_info.site) site_group = &group;
            const auto previous = std::ranges::lower_bound(group.accesses, get_key(access), {}, get_key);
            if (previous == group.accesses.end() || get_key(*previous) != get_key(access)) continue;
            if (previous->instruction_info.seq >= access.instruction_info.seq) return;
            group.accesses.erase(previous);
        }
        if (site_group == nullptr) site_group = &groups_.emplace_back(access.mode, access.instruction_info.site);
        site_group->accesses.insert(std::ranges::lower_bound(site_group->accesses, get_key(access), {}, get_key),
                                    access);
    }

    /// Calls `compare(access)` for each access that conflicts with `mode`. `compare` returns whether the pair is
    /// unordered. Further unordered accesses from one source location would only increase a finding's count, so they
    /// are skipped.
    template <typename Compare>
    void compare_conflicts(AccessMode mode, Compare compare) const {
        for (const Group& group : groups_) {
            if (group.mode == mode && mode != AccessMode::Write) continue;
            uint32_t unordered_count = 0;
            for (const RaceAccess& access : group.accesses) {
                if (compare(access) && ++unordered_count == kMaxUnorderedPerSite) break;
            }
        }
    }

    /// Whether any access of `mode` satisfies `predicate`. Higher block indices are tested first.
    template <typename Predicate>
    bool any_of(AccessMode mode, Predicate predicate) const {
        return std::ranges::any_of(groups_, [&](const Group& group) {
            return group.mode == mode && std::any_of(group.accesses.rbegin(), group.accesses.rend(), predicate);
        });
    }
    bool contains(AccessMode mode) const {
        return any_of(mode, [](const RaceAccess& /*access*/) { return true; });
    }

private:
    static constexpr uint32_t kMaxUnorderedPerSite = 128;

    struct Group {
        AccessMode mode;
        const SourceLocation* site;
        std::vector<RaceAccess> accesses = {};  ///< sorted by block and pipe
    };

    std::vector<Group> groups_;
};

}  // namespace davsim::checkers
