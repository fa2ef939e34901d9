#include "sim/analysis/redundant_sync.h"

#include <fmt/core.h>

#include <deque>
#include <set>

#include "sim/checkers/finding_log.h"
#include "sim/support/run_status.h"

namespace davsim::analysis {
namespace {

/// Other API calls also synchronize internally, but the user cannot remove that synchronization.
bool is_call_to(const Instruction& instruction, std::initializer_list<std::string_view> names) {
    const SourceLocation* const site = instruction.stack->site;
    return site != nullptr && std::ranges::any_of(names, [&](std::string_view name) {
               return std::string_view(site->callee).starts_with(name);
           });
}

class SyncPointCollector : public machine::CoreObserver {
public:
    SyncPointCollector(const machine::CoreView& core, SyncInventory& inventory) : core_(core), inventory_(inventory) {}

    uint8_t get_event_mask() const override { return kIssued; }

    void handle_issue(const Instruction& instruction) override {
        if (core_.has_returned()) return;
        const checkers::InstructionInfo instruction_info = checkers::InstructionInfo::from_instruction(instruction);
        if (const auto* call = instruction.get_if<VectorCall>()) {
            record_memory_barriers(*call->program, instruction);
        } else if (const auto* signal = instruction.get_if<Signal>()) {
            if (signal->channel.kind == Channel::kAutoSync) ++inventory_.auto_sync_flag_count;
            if (signal->channel.kind == Channel::kFlag) record_flag(signal->channel, instruction, true);
        } else if (const auto* wait = instruction.get_if<Wait>()) {
            if (wait->channel.kind == Channel::kFlag) record_flag(wait->channel, instruction, false);
            if (wait->channel.kind == Channel::kQueue)
                get_or_create_point(instruction_info, instruction_info.site->callee).is_queue_call = true;
            if (wait->channel.kind == Channel::kDrain && is_call_to(instruction, kBarrierNames))
                get_or_create_point(instruction_info, "PipeBarrier<PIPE_ALL>");
        } else if (instruction.get_if<Barrier>() != nullptr && is_call_to(instruction, kBarrierNames)) {
            get_or_create_point(instruction_info,
                                instruction_info.pipe == Pipe::S
                                    ? "DataSyncBarrier"
                                    : fmt::format("PipeBarrier<PIPE_{}>", get_name(instruction_info.pipe)));
        } else if (instruction.get_if<CrossCoreSet>() != nullptr && is_call_to(instruction, {"SyncAll"})) {
            get_or_create_point(instruction_info, "SyncAll");
        }
    }

private:
    static constexpr std::initializer_list<std::string_view> kBarrierNames = {"PipeBarrier", "pipe_barrier",
                                                                              "DataSyncBarrier", "asc_sync"};

    auto find_sync_point(const CallStack* stack) {
        return std::ranges::find_if(inventory_.points, [&](const SyncPoint& point) {
            return std::ranges::count(point.omission.omitted_calls, stack) > 0;
        });
    }

    SyncPoint& get_or_create_point(const checkers::InstructionInfo& instruction_info, std::string description) {
        if (const auto known = find_sync_point(instruction_info.stack); known != inventory_.points.end()) return *known;
        return inventory_.points.emplace_back(
            std::move(description), machine::SyncPatches{{}, {instruction_info.stack}, {}},
            std::vector{checkers::make_finding_site(instruction_info, core_.get_block())});
    }

    void record_flag(Channel channel, const Instruction& instruction, bool is_set) {
        if (!is_call_to(instruction, {"SetFlag", "WaitFlag", "set_flag", "wait_flag", "asc_sync"})) return;
        get_or_create_point(checkers::InstructionInfo::from_instruction(instruction),
                            "flag " + checkers::format_event_name(channel));
        auto& unpaired = unpaired_[{channel.from, channel.to, channel.id}];
        if (unpaired.empty() || unpaired.front().second == is_set) {
            unpaired.emplace_back(instruction.stack, is_set);
            return;
        }
        const auto [kept, merged] =
            std::minmax({find_sync_point(unpaired.front().first), find_sync_point(instruction.stack)});
        unpaired.pop_front();
        if (kept == merged) return;
        std::ranges::copy(merged->omission.omitted_calls, std::back_inserter(kept->omission.omitted_calls));
        std::ranges::copy(merged->sites, std::back_inserter(kept->sites));
        inventory_.points.erase(merged);
    }

    void record_memory_barriers(const VectorProgram& program, const Instruction& instruction) {
        for (const RegisterOp& op : program.get_ops()) {
            if (op.get_dataflow_kind() != DataflowKind::Barrier || op.site == nullptr) continue;
            const auto is_known = [&](const SyncPoint& point) {
                return std::ranges::any_of(point.omission.omitted_barriers, [&](const SourceLocation* site) {
                    return machine::is_same_location(site, op.site);
                });
            };
            if (std::ranges::none_of(inventory_.points, is_known))
                inventory_.points.push_back(
                    {"LocalMemBar",
                     {{}, {}, {op.site}},
                     {checkers::make_finding_site(checkers::InstructionInfo::from_instruction(instruction, op.site),
                                                  core_.get_block())}});
        }
    }

    const machine::CoreView& core_;
    SyncInventory& inventory_;
    /// For each flag, the sets or the waits that are not yet paired.
    std::map<std::tuple<Pipe, Pipe, uint8_t>, std::deque<std::pair<const CallStack*, bool>>> unpaired_;
};

bool has_no_new_findings(const SimulationResult& run, const SimulationResult& reference) {
    return run.execution.is_complete &&
           std::ranges::all_of(run.result.findings, [&](const diagnostics::Finding& finding) {
               const diagnostics::Finding* const known = find_matching_finding(reference.result.findings, finding);
               return known != nullptr && finding.count <= known->count;
           });
}

}  // namespace

SyncInventory collect_sync_inventory(LaunchRerunner& runner, const machine::Launch& launch) {
    SyncInventory inventory;
    runner.run_with_observers(launch,
                              std::array{checkers::create_per_core_observer<SyncPointCollector>(inventory).get()});
    return inventory;
}

std::vector<diagnostics::SyncAnalysis> find_redundant_sync(const machine::Launch& launch, uint32_t thread_count,
                                                           SimulationResult& simulation) {
    LaunchRerunner runner(launch, thread_count, simulation);
    machine::Launch reduced_launch = runner.get_launch();
    reduced_launch.schedule = {};
    const SyncInventory inventory = collect_sync_inventory(runner, reduced_launch);
    const SimulationResult reference = runner.run_variant(reduced_launch);
    const Outputs outputs = runner.capture_outputs();
    uint64_t cycles = reference.result.summary.cycles;

    std::vector<diagnostics::SyncAnalysis> verdicts;
    for (const SyncPoint& point : inventory.points) {
        if (point.is_queue_call) continue;
        diagnostics::SyncAnalysis& verdict = verdicts.emplace_back(point.description, point.sites);
        if (runner.is_past_deadline() || !reference.execution.is_complete) continue;
        machine::Launch variant = reduced_launch;
        std::ranges::copy(point.omission.omitted_calls, std::back_inserter(variant.sync_patches.omitted_calls));
        std::ranges::copy(point.omission.omitted_barriers, std::back_inserter(variant.sync_patches.omitted_barriers));
        const SimulationResult run = runner.run_variant(variant);
        // Where auto-sync inserts flags is only inferred, so no recommendation may depend on it.
        if (!has_no_new_findings(run, reference) || runner.compare_outputs(outputs).byte_count > 0 ||
            collect_sync_inventory(runner, variant).auto_sync_flag_count > inventory.auto_sync_flag_count)
            continue;
        verdict.is_redundant = true;
        verdict.cycles_saved =
            static_cast<int64_t>(std::exchange(cycles, run.result.summary.cycles) - run.result.summary.cycles);
        reduced_launch = variant;
    }
    if (runner.is_past_deadline()) {
        // A re-run that was cut short may have missed a synchronization point, or a flag that auto-sync adds.
        support::get_run_status().is_out_of_time = true;
        simulation.execution.missing_feature =
            "--needless-sync for this launch, since --timeout left no time for the re-runs";
        verdicts.clear();
    }
    return verdicts;
}

}  // namespace davsim::analysis
