// Tracks undefined bytes through UB, registers and GM, and reports them only where they are used.
#pragma once

#include <functional>
#include <set>

#include "sim/checkers/result_observer.h"
#include "sim/diagnostics/report.h"
#include "sim/machine/launch.h"

namespace davsim::checkers {

class FindingLog;

/// Returns the offset and the length of each undefined part of a range, in the current state of a running block.
using UndefinedRangeQuery =
    std::function<std::vector<std::pair<uint64_t, uint64_t>>(MemorySpace, uint64_t address, uint64_t byte_count)>;

/// The undefined ranges of one allocation after a launch, within the pages that the launch accessed.
struct AccessedPages {
    machine::Allocation* allocation;
    std::vector<std::pair<uint64_t, uint64_t>> ranges = {};  ///< the begin and end offsets of those pages
    machine::UndefinedRanges undefined_ranges = {};

    /// Calls `visit(begin, end, origin)` for the undefined ranges that those pages had before the launch.
    template <typename Visit>
    void for_each_initial_undefined_range(Visit visit) const {
        for (const auto& [begin, end] : ranges) allocation->undefined_ranges.for_each_range(begin, end, visit);
    }
};

/// The checker's result for one launch. A launch may be re-run, so no allocation is updated until
/// `commit_undefined_ranges`.
struct UninitializedResult {
    /// One entry for each allocation that the launch accessed, sorted by allocation index.
    std::vector<AccessedPages> allocations;
    /// Scalar loads of undefined bytes. Taint is not tracked through native code, so only a re-run can confirm them.
    std::vector<diagnostics::Finding> candidates;
    /// Reads of uninitialized local variables and outside local arrays, which need a replay too.
    std::vector<diagnostics::Finding> scalar_candidates;
    /// The copies whose padding a re-run must poison.
    std::set<const SourceLocation*> candidate_padding_sites;
    /// If set, receives a query function for each block, for use by a later observer.
    std::vector<UndefinedRangeQuery>* queries = nullptr;

    /// Must be called when the launch's writes are committed.
    void commit_undefined_ranges() {
        for (const AccessedPages& pages : allocations) {
            for (const auto& [begin, end] : pages.ranges)
                pages.allocation->undefined_ranges.copy_range(pages.undefined_ranges, begin, end);
        }
    }
};

/// Must follow the other checkers, because undefined bytes that a racing read saw are attributed to that race.
std::unique_ptr<ResultObserver> create_uninitialized_checker(const machine::Launch& launch, FindingLog& log,
                                                             UninitializedResult& result);

}  // namespace davsim::checkers
