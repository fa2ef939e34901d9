#include "sim/search/search.h"

#include <algorithm>
#include <bit>

namespace davsim::search {
namespace {

/// The space counts as exhausted after this many consecutive samples that yield no new point.
constexpr int kMaxDuplicateSampleCount = 5000;

}  // namespace

SweepSearch::SweepSearch(const SweepSpace& space, uint64_t seed, uint32_t core_count,
                         std::function<std::optional<ProbeResult>(const SweepPoint&)> run_point)
    : space_(space), random_(seed), core_count_(core_count), run_point_(std::move(run_point)) {}

const ProbeResult* SweepSearch::probe_point(const SweepPoint& point) {
    if (const auto cached = results_.find(point); cached != results_.end()) return &cached->second;
    if (!space_.is_allowed(point)) return nullptr;
    const std::optional<ProbeResult> result = run_point_(point);
    is_budget_exhausted_ = !result;
    if (is_budget_exhausted_) return nullptr;
    if (!failure_ && !result->error_kinds.empty()) failure_ = point;
    return &(results_[point] = *result);
}

int64_t SweepSearch::sample_range(Range range) {
    const auto sample_below = [&](uint64_t limit) { return static_cast<int64_t>(random_() % limit); };
    const auto range_size = static_cast<uint64_t>(range.high - range.low) + 1;
    // The distribution is log-uniform, so most runs are small.
    const int64_t log_uniform_value =
        range.low + sample_below(std::min(range_size, uint64_t{2} << sample_below(std::bit_width(range_size))));
    // The element counts of a block, a register and common tiles, and the core count.
    const std::array<int64_t, 8> units = {8, 16, 32, 64, 128, 256, 1024, core_count_};
    const int64_t unit = units[sample_below(units.size())];
    const std::array<int64_t, 8> candidates = {range.low + sample_below(2),
                                               range.high - sample_below(2),
                                               log_uniform_value,
                                               log_uniform_value,
                                               range.low + sample_below(range_size),
                                               (log_uniform_value + unit - 1) / unit * unit,
                                               (log_uniform_value + unit - 1) / unit * unit + 1,
                                               (log_uniform_value + unit) / unit * unit - 1};
    const int64_t value = candidates[sample_below(candidates.size())];
    return value >= range.low && value <= range.high ? value : log_uniform_value;
}

std::vector<int64_t> SweepSearch::sample_variable(const SweepVariable& variable) {
    if (!variable.choices.empty()) return {static_cast<int64_t>(random_() % variable.choices.size())};
    std::vector<int64_t> values(variable.segment_count_range ? sample_range(*variable.segment_count_range) : 1);
    std::ranges::generate(values, [&] { return sample_range(variable.range); });
    return values;
}

void SweepSearch::bisect_boundary(SweepPoint low, SweepPoint high, size_t variable_index) {
    const ProbeResult* const low_result = probe_point(low);
    const ProbeResult* const high_result = failure_ ? nullptr : probe_point(high);
    if (low_result == nullptr || high_result == nullptr || low_result->path_signature == high_result->path_signature)
        return;
    const size_t component_index = std::ranges::mismatch(low_result->path_signature, high_result->path_signature).in1 -
                                   low_result->path_signature.begin();
    while (!failure_ && std::abs(high[variable_index][0] - low[variable_index][0]) > 1) {
        SweepPoint middle = low;
        middle[variable_index][0] = (low[variable_index][0] + high[variable_index][0]) / 2;
        const ProbeResult* const middle_result = probe_point(middle);
        if (middle_result == nullptr) return;
        (middle_result->path_signature[component_index] == low_result->path_signature[component_index] ? low : high) =
            middle;
    }
}

std::optional<SweepPoint> SweepSearch::find_failure() {
    const std::vector<SweepVariable>& variables = space_.get_variables();
    for (int duplicate_count = 0; !failure_ && !is_budget_exhausted_ && duplicate_count < kMaxDuplicateSampleCount;) {
        const size_t previous_count = results_.size();
        SweepPoint point;
        for (const SweepVariable& variable : variables) point.push_back(sample_variable(variable));
        // Bisection takes many runs, so it is done for only one sample in eight.
        if (const size_t i = random_() % variables.size(); probe_point(point) != nullptr && random_() % 8 == 0 &&
                                                           variables[i].choices.empty() &&
                                                           !variables[i].segment_count_range) {
            SweepPoint other = point;
            other[i] = sample_variable(variables[i]);
            bisect_boundary(point, other, i);
        }
        duplicate_count = results_.size() == previous_count ? duplicate_count + 1 : 0;
    }
    return failure_;
}

SweepPoint SweepSearch::shrink_failure(SweepPoint point) {
    const std::string kind = *results_.at(point).error_kinds.begin();
    const auto try_accept_point = [&](const SweepPoint& smaller) {
        const ProbeResult* const result = probe_point(smaller);
        const bool fails = result != nullptr && result->error_kinds.contains(kind);
        if (fails) point = smaller;
        return fails;
    };
    const auto try_reduce_value = [&](size_t i, size_t index, int64_t min_value) {
        // Tries the smallest values first, then subtracts decreasing powers of two, which preserves the remainder
        // modulo each.
        const int64_t excess = point[i][index] - min_value;
        std::vector<int64_t> candidates = {0, 1};
        for (uint64_t step = std::bit_floor(static_cast<uint64_t>(excess)); step > 0; step /= 2)
            candidates.push_back(excess - static_cast<int64_t>(step));
        return std::ranges::any_of(candidates, [&](int64_t new_excess) {
            SweepPoint smaller = point;
            smaller[i][index] = min_value + new_excess;
            return new_excess < excess && try_accept_point(smaller);
        });
    };
    for (SweepPoint before; before != point;) {
        before = point;
        for (size_t i = 0; i < point.size(); ++i) {
            const SweepVariable& variable = space_.get_variables()[i];
            for (size_t index = point[i].size(); variable.segment_count_range && index-- > 0 &&
                                                 std::ssize(point[i]) > variable.segment_count_range->low;) {
                SweepPoint shorter = point;
                shorter[i].erase(shorter[i].begin() + static_cast<ptrdiff_t>(index));
                try_accept_point(shorter);
            }
            for (size_t index = 0; index < point[i].size(); ++index) {
                while (try_reduce_value(i, index, variable.range.low)) {}
            }
        }
    }
    return point;
}

}  // namespace davsim::search
