// The reads that belong to loops in which a core waits for another core's store to GM.
#pragma once

#include <algorithm>
#include <vector>

#include "isa/instruction.h"

namespace davsim::machine {

/// An access's source location together with its callers, since one helper function may both poll and read data.
struct AccessLocation {
    const SourceLocation* site;
    const CallStack* stack;  ///< null if unknown, as for all but the first access of a ScalarRun

    static AccessLocation from_instruction(const SourceLocation* site, const CallStack* instruction_stack, Pipe pipe) {
        if (site == nullptr) site = instruction_stack->site;
        return {site, pipe != Pipe::S || instruction_stack->site == site ? instruction_stack : nullptr};
    }
    bool matches(const AccessLocation& other) const {
        return site == other.site && (stack == other.stack || stack == nullptr || other.stack == nullptr);
    }
    auto operator<=>(const AccessLocation&) const = default;
};

class PollingLoops {
public:
    /// A GM read of a loop polls. A UB read of a loop evaluates its exit condition on what a polling copy fetched.
    /// Returns whether the read is new.
    bool add_read(MemorySpace space, AccessLocation location) {
        if (contains_read(space, location)) return false;
        reads_.emplace_back(space, location);
        return true;
    }
    bool contains_read(MemorySpace space, AccessLocation location) const {
        return std::ranges::any_of(
            reads_, [&](const auto& read) { return read.first == space && read.second.matches(location); });
    }
    bool empty() const { return reads_.empty(); }

private:
    std::vector<std::pair<MemorySpace, AccessLocation>> reads_;
};

}  // namespace davsim::machine
