#include "sim/analysis/launch_rerunner.h"

#include <algorithm>
#include <numeric>

namespace davsim::analysis {

LaunchRerunner::LaunchRerunner(const machine::Launch& launch, uint32_t thread_count, const SimulationResult& first_run)
    : first_outputs_(*launch.memory),
      launch_(launch),
      thread_count_(std::min(thread_count, first_run.execution.thread_count)) {
    constexpr uint64_t kBlockSetUpCycles = 4000;
    constexpr uint64_t kOperationMargin = 1U << 22U;
    const uint64_t cycles = first_run.result.summary.cycles;
    cost_ = cycles * launch.get_core_count() + kBlockSetUpCycles * launch.block_count;
    launch_.max_operation_count = 16 * cycles + kOperationMargin;
    launch_.deadline = launch.deadline.halve_remaining_time();
}

SimulationResult LaunchRerunner::run_variant(const machine::Launch& variant) {
    roll_back_memory();
    return simulate_launch(variant, thread_count_);
}

machine::ExecutionResult LaunchRerunner::run_with_observers(const machine::Launch& variant,
                                                            std::span<machine::Observer* const> observers) {
    roll_back_memory();
    return machine::execute_launch_serially(variant, observers);
}

Outputs LaunchRerunner::capture_outputs() const {
    Outputs outputs;
    const machine::Allocation* const workspace =
        launch_.memory->find_nearest_allocation(reinterpret_cast<uint64_t>(launch_.workspace));
    for (const machine::Allocation* allocation : launch_.memory->get_written_allocations()) {
        if (allocation != workspace)
            outputs[allocation->get_index()] = {allocation,
                                                {allocation->data(), allocation->data() + allocation->size()}};
    }
    return outputs;
}

OutputDifference LaunchRerunner::compare_outputs(const Outputs& other) {
    const Outputs latest = capture_outputs();
    roll_back_memory();
    std::map<uint32_t, const machine::Allocation*> written_allocations;
    for (const Outputs* run : {&latest, &other}) {
        for (const auto& [index, output] : *run) written_allocations[index] = output.first;
    }
    OutputDifference difference;
    for (const auto& [index, allocation] : written_allocations) {
        const auto get_data = [&](const Outputs& run) -> const uint8_t* {
            return run.contains(index) ? run.at(index).second.data() : allocation->data();
        };
        const uint8_t* const a = get_data(latest);
        const uint8_t* const b = get_data(other);
        const uint8_t* const end = a + allocation->size();
        const uint64_t count = std::transform_reduce(a, end, b, uint64_t{0}, std::plus(), std::not_equal_to());
        if (count > 0 && difference.byte_count == 0)
            difference = {0, allocation->get_name(), static_cast<uint64_t>(std::mismatch(a, end, b).first - a)};
        difference.byte_count += count;
    }
    return difference;
}

const diagnostics::Finding* find_matching_finding(const std::vector<diagnostics::Finding>& findings,
                                                  const diagnostics::Finding& finding) {
    const auto found = std::ranges::find_if(
        findings, [&](const diagnostics::Finding& candidate) { return diagnostics::is_duplicate(candidate, finding); });
    return found == findings.end() ? nullptr : &*found;
}

}  // namespace davsim::analysis
