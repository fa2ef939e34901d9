// Loop rerolling. The instructions of one iteration mostly form a dependency chain, which stalls the host CPU.
// Executing a step for several iterations at once exposes instruction-level parallelism, and a rerolled plan fits in
// the host cache.
#include <algorithm>

#include "isa/vector_plan.h"

namespace davsim {
namespace {

using Field = VectorPlan::Field;
using Loop = VectorPlan::Loop;
using Step = VectorPlan::Step;

constexpr size_t kMaxBodyLength = 256;
/// Any two iterations define a stride, so a third is needed to confirm it.
constexpr uint32_t kMinIterationCount = 3;

bool is_same_step(const Step& a, const Step& b) {
    const auto get_region = [](VectorAddress address) { return address / kRegionBytes; };
    const bool shares_splat = a.action.splat_width == 0 || a.first[Field::kB] == b.first[Field::kB];
    return a.action == b.action && shares_splat && std::ranges::equal(a.first, b.first, {}, get_region, get_region);
}

VectorPlan::Fields compute_strides(const Step& a, const Step& b) {
    VectorPlan::Fields stride;
    std::ranges::transform(b.first, a.first, stride.begin(), std::minus{});
    return stride;
}

/// Returns the number of iterations of `length` steps at the start of `steps`.
uint32_t count_iterations(std::span<const Step> steps, size_t length) {
    size_t end = length;
    while (end < steps.size() && is_same_step(steps[end - length], steps[end]) &&
           (end < 2 * length || compute_strides(steps[end - length], steps[end]) ==
                                    compute_strides(steps[end - 2 * length], steps[end - length])))
        ++end;
    return end / length;
}

/// One operand of one step, over all iterations.
struct OperandStream {
    size_t step;
    VectorAddress first;
    int64_t stride;
    int64_t low;
    int64_t high;

    OperandStream(const Loop& loop, size_t index, size_t field)
        : step(index),
          first(loop.body[index].first[field]),
          stride(static_cast<int32_t>(loop.body[index].iteration_stride[field])),
          low(first + std::min<int64_t>(0, stride * (loop.iteration_count - 1))),
          high(first + std::max<int64_t>(0, stride * (loop.iteration_count - 1)) + kVectorBytes) {}
};

/// Whether `written` is a register that each iteration writes before it reads it.
bool is_temporary(const Loop& loop, const OperandStream& written) {
    if (written.stride != 0 || written.first < kRegisterFile) return false;
    for (const Step& step : loop.body) {
        const auto sources = std::span(step.first).first(Field::kAddressFieldCount).subspan(Field::kA);
        if (std::ranges::count(sources, written.first) > 0) return false;
        if (step.first[Field::kDst] == written.first) break;
    }
    return true;
}

bool has_loop_carried_dependence(const Loop& loop, const OperandStream& written, bool temporary) {
    for (size_t step = 0; step < loop.body.size(); ++step) {
        for (size_t field = 0; field < Field::kAddressFieldCount; ++field) {
            // One step's iterations stay in order, but all of their masks may be logged first.
            if (step == written.step && !temporary && field != Field::kMask) continue;
            const OperandStream other(loop, step, field);
            const bool is_iteration_local = other.first == written.first && other.stride == written.stride &&
                                            (temporary || std::abs(written.stride) >= kVectorBytes);
            if (other.low < written.high && written.low < other.high && !is_iteration_local) return true;
        }
    }
    return false;
}

void try_batch_loop(Loop& loop) {
    std::vector<VectorAddress> temporaries;
    for (size_t step = 0; step < loop.body.size(); ++step) {
        const OperandStream written(loop, step, Field::kDst);
        const bool temporary = loop.body.size() > 1 && is_temporary(loop, written);
        if (loop.body[step].action.may_alias_ub || has_loop_carried_dependence(loop, written, temporary)) return;
        if (temporary && std::ranges::count(temporaries, written.first) == 0) temporaries.push_back(written.first);
    }
    if (temporaries.size() > VectorPlan::kTemporaryCount) return;
    loop.batch_size = VectorPlan::kBatchSize;
    for (Step& step : loop.body) {
        for (uint32_t& stride : step.batch_stride) stride *= loop.batch_size;
        for (size_t field = 0; field < Field::kAddressFieldCount; ++field) {
            const size_t index = std::ranges::find(temporaries, step.first[field]) - temporaries.begin();
            if (index == temporaries.size()) continue;
            step.first[field] = VectorPlan::get_register_address(VectorPlan::kFirstTemporary + index * loop.batch_size);
            step.iteration_stride[field] = kVectorBytes;
        }
    }
}

/// Returns the loop that covers the longest prefix of `steps`. Its body is empty if there is no loop.
Loop find_leading_loop(std::span<const Step> steps) {
    size_t length = 0;
    uint32_t iteration_count = 0;
    // A longer body that is shorter than the best loop so far cannot cover more steps, so those lengths are skipped.
    for (size_t candidate_length = 1; candidate_length <= std::min(kMaxBodyLength, steps.size() / kMinIterationCount);
         candidate_length = std::max(candidate_length + 1, length * iteration_count)) {
        if (const uint32_t count = count_iterations(steps, candidate_length);
            count >= kMinIterationCount && candidate_length * count > length * iteration_count)
            std::tie(length, iteration_count) = std::pair(candidate_length, count);
    }
    // The last iteration is peeled, so that the temporaries' final values end up in their architectural registers.
    Loop loop{{steps.begin(), steps.begin() + static_cast<ptrdiff_t>(length)},
              length > 1 ? iteration_count - 1 : iteration_count};
    for (size_t i = 0; i < length; ++i)
        loop.body[i].iteration_stride = loop.body[i].batch_stride = compute_strides(steps[i], steps[i + length]);
    try_batch_loop(loop);
    return loop;
}

}  // namespace

std::vector<Loop> reroll_loops(std::span<const Step> steps) {
    std::vector<Loop> loops;
    while (!steps.empty()) {
        Loop loop = find_leading_loop(steps);
        const size_t covered_count = loop.body.size() * loop.iteration_count;
        if (covered_count > 0) loops.push_back(std::move(loop));
        else if (loops.empty() || loops.back().iteration_count > 1) loops.push_back({{steps.front()}});
        else loops.back().body.push_back(steps.front());
        steps = steps.subspan(std::max<size_t>(covered_count, 1));
    }
    return loops;
}

}  // namespace davsim
