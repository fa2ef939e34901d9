#include "sim/machine/chip.h"

#include <barrier>
#include <optional>
#include <thread>

#include "sim/machine/core/core.h"

namespace davsim::machine {
namespace {

using State = Core::State;

class Chip {
public:
    /// `gm_log` is one of `observers`, or null.
    Chip(const Launch& launch, std::span<Observer* const> observers, GmAccessLog* gm_log, uint32_t thread_count)
        : launch_(launch),
          observers_(observers),
          gm_log_(gm_log),
          thread_count_(thread_count),
          scheduler_(launch.block_count, *launch.platform, BlockScheduler::Policy::RoundRobin),
          physical_cores_(scheduler_.get_core_count()),
          cross_core_flags_(launch.block_count, scheduler_.get_core_count(),
                            [this](const BarrierRelease& release) { handle_barrier_release(release); }),
          core_order_(launch.schedule.compute_core_order(scheduler_.get_core_count())),
          printed_texts_(launch.block_count) {
        for (uint32_t i = 0; i < physical_cores_.size(); ++i) physical_cores_[i].index = i;
    }

    /// Returns nothing if the launch requires serial execution and has several threads.
    std::optional<ExecutionResult> run_blocks() {
        std::barrier round_end(thread_count_, [this]() noexcept { finish_round(); });
        {
            std::vector<std::jthread> worker_threads;
            for (uint32_t i = 1; i < thread_count_; ++i) worker_threads.emplace_back([&] { run_worker(round_end); });
            run_worker(round_end);
        }
        // A core that was stopped may have read shared data that it did not log.
        if (speculation_failed_ || (thread_count_ > 1 && has_stopped_core_ && !usage_.is_cut_short))
            return std::nullopt;
        result_.thread_count = thread_count_;
        result_.is_cut_short = usage_.is_cut_short;
        for (const std::string& text : printed_texts_) result_.printed_text += text;
        return std::move(result_);
    }

private:
    struct PhysicalCore {
        std::unique_ptr<CoreStorage> storage;
        std::unique_ptr<Core> core;
        uint32_t index = 0;

        bool is_in_state(State state) const { return core != nullptr && core->get_state() == state; }
    };
    using StoragePool = std::vector<std::unique_ptr<CoreStorage>>;

    template <typename Barrier>
    void run_worker(Barrier& round_end) {
        WorkerContext worker{{}, thread_count_ > 1 ? &speculation_failed_ : nullptr, &usage_};
        StoragePool storage_pool;
        // The thread that first runs a core owns it, since a fiber cannot migrate between threads.
        std::vector<PhysicalCore*> owned_cores;
        for (size_t next = claimed_count_++; next < physical_cores_.size(); next = claimed_count_++) {
            owned_cores.push_back(&physical_cores_[core_order_[next]]);
            run_time_slice(*owned_cores.back(), worker, storage_pool);
        }
        for (round_end.arrive_and_wait(); !is_done_; round_end.arrive_and_wait()) {
            for (PhysicalCore* physical_core : owned_cores) run_time_slice(*physical_core, worker, storage_pool);
        }
        for (PhysicalCore* physical_core : owned_cores) {
            if (physical_core->core != nullptr) retire_block(*physical_core, storage_pool);
        }
    }

    void run_time_slice(PhysicalCore& physical_core, WorkerContext& worker, StoragePool& storage_pool) {
        while (!speculation_failed_) {
            if (physical_core.core == nullptr) {
                const std::optional<uint32_t> block = scheduler_.take_next_block(physical_core.index);
                if (!block) return;
                if (storage_pool.empty())
                    storage_pool.push_back(std::make_unique<CoreStorage>(launch_.platform->ub_physical_bytes));
                physical_core.storage = std::move(storage_pool.back());
                storage_pool.pop_back();
                physical_core.core =
                    std::make_unique<Core>(launch_, *block, *physical_core.storage, worker, observers_);
                cross_core_flags_.attach_block(*block, physical_core.core->pipes.cross_flags);
            }
            if (physical_core.is_in_state(State::Ready)) physical_core.core->resume();
            if (!physical_core.is_in_state(State::Finished)) return;
            retire_block(physical_core, storage_pool);
        }
    }

    void retire_block(PhysicalCore& physical_core, StoragePool& storage_pool) {
        const uint32_t block = physical_core.core->get_block();
        physical_core.core->notify_block_end();
        printed_texts_[block] = std::move(physical_core.core->printed_text);
        cross_core_flags_.detach_block(block);
        physical_core.core.reset();
        storage_pool.push_back(std::move(physical_core.storage));
    }

    void handle_barrier_release(const BarrierRelease& release) {
        has_released_barrier_ = true;
        for (Observer* observer : observers_) observer->handle_barrier_release(release);
        for (const uint32_t block : release.receivers) {
            PhysicalCore& physical_core = physical_cores_[scheduler_.get_round_robin_core(block)];
            if (physical_core.is_in_state(State::Blocked)) physical_core.core->mark_ready();
        }
    }

    void release_barriers() {
        running_blocks_.clear();
        for (const PhysicalCore& physical_core : physical_cores_) {
            if (physical_core.core != nullptr) running_blocks_.push_back(physical_core.core->get_block());
        }
        has_released_barrier_ = false;
        cross_core_flags_.deliver_flags(running_blocks_);
        // An access is logged when its instruction completes, which must be in the phase in which it took effect.
        const auto has_unlogged_accesses = [](const PhysicalCore& physical_core) {
            return physical_core.core != nullptr && physical_core.core->has_unlogged_accesses();
        };
        if (has_released_barrier_ && gm_log_ != nullptr && std::ranges::none_of(physical_cores_, has_unlogged_accesses))
            gm_log_->start_phase();
    }

    PhysicalCore* find_core_in_state(State state) {
        const auto found = std::ranges::find_if(
            physical_cores_, [&](const PhysicalCore& physical_core) { return physical_core.is_in_state(state); });
        return found == physical_cores_.end() ? nullptr : &*found;
    }

    /// A core that repeats may be polling, so it is reported only after some rounds in which no core makes progress.
    void detect_livelock() {
        constexpr uint32_t kMaxRepeatingRoundCount = 16;
        const auto makes_progress = [](const PhysicalCore& physical_core) {
            return (physical_core.is_in_state(State::Ready) || physical_core.is_in_state(State::Deferred)) &&
                   !physical_core.core->watchdog.is_repeating();
        };
        PhysicalCore* const physical_core = find_core_in_state(State::Ready);
        if (physical_core == nullptr || std::ranges::any_of(physical_cores_, makes_progress))
            repeating_round_count_ = 0;
        else if (++repeating_round_count_ == kMaxRepeatingRoundCount) physical_core->core->watchdog.report_repetition();
    }

    void finish_round() {
        if (const PhysicalCore* physical_core = find_core_in_state(State::Unsupported))
            result_.missing_feature = physical_core->core->get_missing_feature();
        has_stopped_core_ = result_.missing_feature || find_core_in_state(State::Aborted) != nullptr;
        if (has_stopped_core_ || speculation_failed_) {
            // The other cores are interrupted, not deadlocked, so they must not end in the Blocked state.
            for (PhysicalCore& physical_core : physical_cores_) {
                if (physical_core.is_in_state(State::Blocked)) physical_core.core->mark_ready();
            }
            result_.is_complete = false;
            is_done_ = true;
            return;
        }
        release_barriers();
        for (PhysicalCore& physical_core : physical_cores_) {
            if (physical_core.is_in_state(State::Blocked) && physical_core.core->gm_flag_sync.has_changed())
                physical_core.core->mark_ready();
        }
        // Spinning cores may be waiting for the deferred core, so it is deferred for a limited number of rounds.
        if (PhysicalCore* deferred = find_core_in_state(State::Deferred);
            deferred != nullptr &&
            (find_core_in_state(State::Ready) == nullptr || ++deferred_round_count_ > Schedule::kMaxDelaySlices)) {
            deferred->core->mark_ready();
        }
        detect_livelock();
        is_done_ = find_core_in_state(State::Ready) == nullptr && find_core_in_state(State::Aborted) == nullptr;
        if (is_done_) result_.is_complete = find_core_in_state(State::Blocked) == nullptr;
    }

    const Launch& launch_;
    std::span<Observer* const> observers_;
    GmAccessLog* gm_log_;
    uint32_t thread_count_;
    BlockScheduler scheduler_;
    std::vector<PhysicalCore> physical_cores_;
    CrossCoreFlags cross_core_flags_;
    std::vector<uint32_t> running_blocks_;
    std::vector<uint32_t> core_order_;
    std::vector<std::string> printed_texts_;
    std::atomic<size_t> claimed_count_ = 0;
    std::atomic<bool> speculation_failed_ = false;
    LaunchUsage usage_;
    uint32_t deferred_round_count_ = 0;
    uint32_t repeating_round_count_ = 0;
    bool has_released_barrier_ = false;  ///< in the latest round
    bool has_stopped_core_ = false;
    bool is_done_ = false;
    ExecutionResult result_;
};

}  // namespace

ExecutionResult execute_launch(const Launch& launch, const ObserverFactory& create_observers, uint32_t thread_count) {
    thread_count = launch.tracks_gm_flags ? 1 : std::min(thread_count, launch.get_core_count());
    for (;; launch.memory->roll_back()) {
        const auto gm_log = std::make_shared<GmAccessLog>(launch.block_count);
        std::vector<Observer*> observers = create_observers(gm_log);
        observers.insert(observers.begin(), gm_log.get());
        std::optional<ExecutionResult> result = Chip(launch, observers, gm_log.get(), thread_count).run_blocks();
        if (result) {
            // A second run of a launch that was cut short would have no time to get as far.
            if (launch.memory->reset_read_only_assumptions() && !result->is_cut_short) continue;
            gm_log->find_overlaps();
            if (thread_count == 1 || result->is_cut_short || !gm_log->has_concurrent_conflict())
                return std::move(*result);
        }
        thread_count = 1;
    }
}

ExecutionResult execute_launch_serially(const Launch& launch, std::span<Observer* const> observers) {
    return Chip(launch, observers, nullptr, 1).run_blocks().value();
}

}  // namespace davsim::machine
