// A read polls if it repeats for as long as the store that it races with is delayed. When the writer happens to run
// first, a single run shows only one read, so re-runs delay the writer and count the reads.
#include "sim/analysis/polling.h"

#include <set>

#include "sim/analysis/launch_rerunner.h"
#include "sim/checkers/race.h"

namespace davsim::analysis {
namespace {

constexpr size_t kMaxProbeCount = 24;
constexpr uint64_t kMinExtraReadCount = 16;

struct ReadProfile {
    /// For GM, only repeated reads of one address by one block count.
    std::map<std::pair<MemorySpace, machine::AccessLocation>, uint64_t> read_counts;
    /// The block and the sequence number of each wait at a cross-core flag.
    std::set<std::pair<uint32_t, uint32_t>> barriers;
};

class ReadCounter : public machine::CoreObserver {
public:
    ReadCounter(const machine::CoreView& core, ReadProfile& profile) : block_(core.get_block()), profile_(profile) {}

    uint8_t get_event_mask() const override { return kFinishedWork | kFinishedSync; }
    void handle_completion(const Instruction& instruction) override {
        if (instruction.get_if<CrossCoreWait>() != nullptr) profile_.barriers.emplace(block_, instruction.seq);
        for (const Access& access : instruction.footprint->accesses) {
            if (access.mode == AccessMode::Write) continue;
            const auto location =
                machine::AccessLocation::from_instruction(access.site, instruction.stack, instruction.pipe);
            if (access.space == MemorySpace::UB || !gm_reads_.emplace(location.site, access.address).second)
                ++profile_.read_counts[{access.space, location}];
        }
    }

private:
    uint32_t block_;
    ReadProfile& profile_;
    std::set<std::pair<const SourceLocation*, uint64_t>> gm_reads_;
};

class PollingSearch {
public:
    PollingSearch(machine::Launch& launch, uint32_t thread_count) : launch_(launch), thread_count_(thread_count) {}

    /// Returns whether the races of `simulation` reveal further reads of polling loops.
    bool examine_races(const SimulationResult& simulation) {
        LaunchRerunner runner(launch_, thread_count_, simulation);
        std::set<const SourceLocation*> resolved_sites;
        for (const diagnostics::Finding& finding : simulation.result.findings) {
            if (!is_cross_core_race(finding)) continue;
            const checkers::Conflict& first = checkers::find_race(finding)->first;
            const checkers::Conflict& last = checkers::find_race(finding)->last;
            for (const auto& [reader, writer] :
                 {std::pair(first.earlier, first.later), std::pair(first.later, first.earlier),
                  std::pair(last.earlier, last.later), std::pair(last.later, last.earlier)}) {
                const bool returns_value = reader.mode == AccessMode::Read ||
                                           (reader.mode == AccessMode::Atomic && !is_dma(reader.instruction_info.pipe));
                if (returns_value && !resolved_sites.contains(reader.instruction_info.site) &&
                    examine_conflict(runner, reader.instruction_info.site, writer))
                    resolved_sites.insert(reader.instruction_info.site);
            }
        }
        return !resolved_sites.empty();
    }

private:
    bool examine_conflict(LaunchRerunner& runner, const SourceLocation* reader_site,
                          const checkers::RaceAccess& writer) {
        if (!baseline_) baseline_ = profile_reads(runner, {});
        if (probe_delay(runner, reader_site, writer.block, writer.instruction_info.seq)) return true;
        // An earlier store to the flag may also end the loop, so delay all that the writer did since its last barrier.
        const auto next = baseline_->barriers.lower_bound({writer.block, writer.instruction_info.seq});
        const bool has_barrier = next != baseline_->barriers.begin() && std::prev(next)->first == writer.block;
        return probe_delay(runner, reader_site, writer.block, has_barrier ? std::prev(next)->second + 1 : 1);
    }

    /// Delays `block` before instruction `sequence_number`. Returns whether that adds reads to the launch's loops.
    bool probe_delay(LaunchRerunner& runner, const SourceLocation* reader_site, uint32_t block,
                     uint32_t sequence_number) {
        const std::pair key(block, sequence_number);
        if (!probes_.contains(key) && probes_.size() < kMaxProbeCount && !runner.is_past_deadline())
            probes_[key] = profile_reads(
                runner, machine::Schedule::make_targeted_schedule(machine::Schedule::kLate, block, sequence_number));
        if (!probes_.contains(key) || !is_baseline_complete_) return false;

        std::vector<std::pair<MemorySpace, machine::AccessLocation>> reads;
        for (const auto& [read, count] : probes_[key].read_counts) {
            if ((read.first == MemorySpace::UB || read.second.site == reader_site) &&
                count >= baseline_->read_counts[read] + kMinExtraReadCount)
                reads.push_back(read);
        }
        if (std::ranges::none_of(reads, [](const auto& read) { return read.first == MemorySpace::GM; })) return false;
        bool has_new_read = false;
        for (const auto& [space, location] : reads) has_new_read |= launch_.polling_loops.add_read(space, location);
        return has_new_read;
    }

    ReadProfile profile_reads(LaunchRerunner& runner, const machine::Schedule& schedule) {
        machine::Launch variant = runner.get_launch();
        variant.schedule = schedule;
        ReadProfile profile;
        runner.run_with_observers(variant, std::array{checkers::create_per_core_observer<ReadCounter>(profile).get()});
        // If the baseline was interrupted, its low counts would make any repeated read look like polling.
        if (!baseline_) is_baseline_complete_ = !runner.is_past_deadline();
        return profile;
    }

    machine::Launch& launch_;
    uint32_t thread_count_;
    std::optional<ReadProfile> baseline_;
    bool is_baseline_complete_ = false;
    std::map<std::pair<uint32_t, uint32_t>, ReadProfile> probes_;
};

}  // namespace

bool is_cross_core_race(const diagnostics::Finding& finding) {
    return finding.is_error && checkers::find_race(finding) != nullptr &&
           checkers::find_race(finding)->first.is_cross_core();
}

void resolve_polling_loops(machine::Launch& launch, uint32_t thread_count, SimulationResult& simulation) {
    PollingSearch search(launch, thread_count);
    // A finding represents all conflicts of its two source locations, so resolving one loop can expose the next.
    while (std::ranges::any_of(simulation.result.findings, is_cross_core_race) &&
           (search.examine_races(simulation) || !launch.tracks_gm_flags)) {
        launch.tracks_gm_flags = true;
        launch.memory->roll_back();
        simulation = simulate_launch(launch, 1);
    }
}

}  // namespace davsim::analysis
