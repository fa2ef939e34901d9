#include "sim/analysis/simulate.h"

#include <concepts>
#include <optional>
#include <ranges>

#include "sim/checkers/checks.h"
#include "sim/checkers/coverage.h"
#include "sim/checkers/scalar_code.h"
#include "sim/timing/timing.h"
#include "sim/trace/launch_recorder.h"

namespace davsim::analysis {
namespace {

/// The checkers and the timing model of one run, with their results.
class RunObservers {
public:
    RunObservers(const machine::Launch& launch, std::shared_ptr<const machine::GmAccessLog> gm_log,
                 timing::Timeline* timeline, trace::LaunchRecorder* recorder)
        : log_(launch.block_count), happens_before_(launch), gm_history_(launch, happens_before_, std::move(gm_log)) {
        if (recorder != nullptr) uninitialized_.queries = &recorder->undefined_range_queries;
        add_observer(std::make_unique<timing::TimingModel>(launch, timeline));
        add_observer(checkers::create_parameter_checker());
        add_observer(checkers::create_deadlock_checker(log_));
        add_observer(checkers::create_flag_checker(log_));
        add_observer(checkers::create_cross_core_flag_checker(log_));
        add_observer(checkers::create_bounds_checker(log_));
        add_observer(checkers::create_overlap_checker(log_));
        add_observer(checkers::create_note_collector());
        add_observer(checkers::create_ub_race_checker(happens_before_, log_));
        add_observer(checkers::create_gm_race_checker(launch, happens_before_, gm_history_, log_));
        add_observer(checkers::create_vf_race_checker(log_));
        add_observer(checkers::create_thread_race_checker(log_));
        add_observer(checkers::create_cache_checker(launch, happens_before_, gm_history_, log_));
        add_observer(checkers::create_exit_state_checker(log_));
        add_observer(checkers::create_scalar_code_checker(launch, log_, uninitialized_.scalar_candidates));
        add_observer(checkers::create_uninitialized_checker(launch, log_, uninitialized_));
        if (launch.collects_footprint) add_observer(checkers::create_footprint_collector(launch, footprint_));
        if (launch.records_coverage) add_observer(checkers::create_coverage_observer());
        if (recorder != nullptr) observers_.push_back(recorder);
    }

    const std::vector<machine::Observer*>& get_observers() const { return observers_; }

    void move_results_to(SimulationResult& simulation) {
        for (checkers::ResultObserver* observer : result_observers_) observer->handle_launch_end(simulation.result);
        simulation.result.findings = log_.take_findings();
        simulation.uninitialized = std::move(uninitialized_);
        simulation.footprint = std::move(footprint_);
    }

private:
    template <typename ObserverType>
    void add_observer(std::unique_ptr<ObserverType> observer) {
        if constexpr (std::derived_from<ObserverType, checkers::ResultObserver>)
            result_observers_.push_back(observer.get());
        observers_.push_back(observer.get());
        owned_observers_.push_back(std::move(observer));
    }

    checkers::FindingLog log_;
    checkers::HappensBefore happens_before_;
    checkers::GmHistory gm_history_;
    checkers::UninitializedResult uninitialized_;
    checkers::MemoryFootprint footprint_;
    std::vector<std::unique_ptr<machine::Observer>> owned_observers_;
    std::vector<machine::Observer*> observers_ = {&happens_before_, &gm_history_};
    std::vector<checkers::ResultObserver*> result_observers_;
};

SimulationResult run_with_checkers(const machine::Launch& launch, uint32_t thread_count, timing::Timeline* timeline,
                                   trace::LaunchRecorder* recorder = nullptr) {
    std::optional<RunObservers> observers;
    const auto create_observers = [&](std::shared_ptr<const machine::GmAccessLog> gm_log) {
        // A recorded run is serial, so a second run differs only in its log, and the first recording remains valid.
        trace::LaunchRecorder* const first_run_recorder = observers ? nullptr : recorder;
        return observers.emplace(launch, std::move(gm_log), timeline, first_run_recorder).get_observers();
    };
    SimulationResult simulation{machine::execute_launch(launch, create_observers, thread_count), {}, {}};
    simulation.result.summary = {.kernel = launch.kernel,
                                 .block_count = launch.block_count,
                                 .pipes = std::ranges::to<std::vector>(get_pipes(launch.core_kind))};
    observers.value().move_results_to(simulation);
    if (recorder != nullptr) recorder->handle_launch_end(simulation.result);
    return simulation;
}

/// A load takes effect at its completion, a store reads UB at its start, and V takes effect at its midpoint.
machine::ScheduledTimes compute_scheduled_times(const timing::InstructionTimes& times) {
    float due_time = (times.start + times.finish) / 2;
    if (is_dma(times.pipe)) due_time = is_load_pipe(times.pipe) ? times.finish : times.start;
    return {static_cast<uint64_t>(times.issue), static_cast<uint64_t>(due_time)};
}

}  // namespace

SimulationResult simulate_launch(machine::Launch launch, uint32_t thread_count, trace::LaunchRecorder* recorder) {
    if (launch.schedule.kind == machine::Schedule::kTimed) {
        // Without recorded times, this first run executes in program order.
        timing::Timeline timeline;
        SimulationResult untimed = run_with_checkers(launch, thread_count, &timeline);
        if (untimed.execution.is_cut_short && recorder == nullptr) return untimed;
        launch.memory->roll_back();
        for (const std::vector<timing::InstructionTimes>& block : timeline)
            std::ranges::transform(block, std::back_inserter(launch.schedule.recorded_times.emplace_back()),
                                   compute_scheduled_times);
    }
    if (recorder != nullptr) return run_with_checkers(launch, 1, &recorder->timeline, recorder);
    return run_with_checkers(launch, thread_count, nullptr);
}

}  // namespace davsim::analysis
