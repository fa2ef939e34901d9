// A seeded search for a failing point, biased toward the boundary values at which tiling tends to fail.
#pragma once

#include <functional>
#include <map>
#include <random>
#include <set>

#include "sim/search/space.h"

namespace davsim::search {

/// The result of running one point.
struct ProbeResult {
    /// Empty if the run passed or tiling rejected the input.
    std::set<std::string> error_kinds;
    /// The tiling key, block count and instruction count, in order of significance. A boundary is where one of them
    /// changes.
    std::array<uint64_t, 3> path_signature{};
};

class SweepSearch {
public:
    /// `run_point` returns nullopt once the budget is exhausted.
    SweepSearch(const SweepSpace& space, uint64_t seed, uint32_t core_count,
                std::function<std::optional<ProbeResult>(const SweepPoint&)> run_point);

    /// Returns the first failing point, or nullopt if the budget or the space is exhausted first.
    std::optional<SweepPoint> find_failure();
    /// Reduces `point` to a locally minimal point that has the same kind of error.
    SweepPoint shrink_failure(SweepPoint point);

private:
    const ProbeResult* probe_point(const SweepPoint& point);
    int64_t sample_range(Range range);
    std::vector<int64_t> sample_variable(const SweepVariable& variable);
    void bisect_boundary(SweepPoint low, SweepPoint high, size_t variable_index);

    const SweepSpace& space_;
    std::mt19937_64 random_;
    uint32_t core_count_;
    std::function<std::optional<ProbeResult>(const SweepPoint&)> run_point_;
    std::map<SweepPoint, ProbeResult> results_;
    std::optional<SweepPoint> failure_;
    bool is_budget_exhausted_ = false;
};

}  // namespace davsim::search
