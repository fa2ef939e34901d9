// The parameter space of a sweep, in which each point is a case.
#pragma once

#include "sim/support/json_file.h"

namespace davsim::search {

struct Range {
    int64_t low = 0;
    int64_t high = 0;
};

struct SweepVariable {
    std::string name;
    /// The range of an integer, of an index into `choices`, or of each segment's length.
    Range range;
    std::vector<support::JsonValue> choices;
    /// Set only if the variable is a list of segments.
    std::optional<Range> segment_count_range;
};

/// The value or the segment lengths of each variable. Inputs are generated from these, so every point is a valid case.
using SweepPoint = std::vector<std::vector<int64_t>>;

class SweepSpace {
public:
    explicit SweepSpace(support::JsonValue json);

    const std::vector<SweepVariable>& get_variables() const { return variables_; }
    /// Returns whether `point` satisfies the constraints.
    bool is_allowed(const SweepPoint& point) const;
    support::JsonValue make_case(const SweepPoint& point, uint64_t seed) const;
    /// Example: "N=65 T=float16".
    std::string format_point(const SweepPoint& point) const;

private:
    support::JsonValue json_;
    std::vector<SweepVariable> variables_;
    std::vector<support::JsonValue> constraints_;
};

}  // namespace davsim::search
