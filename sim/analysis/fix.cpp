#include "sim/analysis/fix.h"

#include <ranges>

#include "sim/analysis/launch_rerunner.h"
#include "sim/checkers/race.h"
#include "sim/support/files.h"

namespace davsim::analysis {
namespace {

/// Returns the location next to which synchronization can be inserted. For an access in a vector function, that is the
/// function's call.
const SourceLocation* get_statement_site(const checkers::RaceAccess& access) {
    return access.instruction_info.pipe == Pipe::S ? access.instruction_info.site : access.instruction_info.stack->site;
}

/// In the order of the vendor's MemType.
constexpr std::array<std::string_view, 4> kMemTypes = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};

uint8_t get_mem_type(const checkers::RaceAccess& access) {
    return (access.is_scalar_op ? 2 : 0) + (access.mode == AccessMode::Read ? 1 : 0);
}

/// Returns the insertions that might order the two accesses, the most likely first.
std::vector<machine::SyncInsertion> list_candidate_insertions(const checkers::Conflict& conflict) {
    checkers::RaceAccess a = conflict.earlier;
    checkers::RaceAccess b = conflict.later;
    if (conflict.is_within_instruction()) {
        if (a.op_index >= b.op_index || conflict.is_between_threads()) return {};
        return {{machine::SyncInsertion::kMemoryBarrier, a.instruction_info.site, b.instruction_info.site, Pipe::V,
                 Pipe::V, Operation{Opcode::MemoryBarrier, DType::U8, get_mem_type(a), 0, get_mem_type(b)}}};
    }
    const auto make_insertion = [](machine::SyncInsertion::Kind kind, const checkers::RaceAccess& first,
                                   const checkers::RaceAccess& second) {
        return machine::SyncInsertion{kind, get_statement_site(first), get_statement_site(second),
                                      first.instruction_info.pipe, second.instruction_info.pipe};
    };
    if (!conflict.is_cross_core()) {
        if (b.instruction_info.seq < a.instruction_info.seq) std::swap(a, b);
        return {make_insertion(a.instruction_info.pipe == b.instruction_info.pipe ? machine::SyncInsertion::kPipeBarrier
                                                                                  : machine::SyncInsertion::kFlag,
                               a, b)};
    }
    // No barrier can separate a statement from itself. For two statements, the intended order is unknown, so both are
    // tried.
    if (machine::is_same_location(get_statement_site(a), get_statement_site(b))) return {};
    if (std::pair(b.mode, b.instruction_info.seq) < std::pair(a.mode, a.instruction_info.seq)) std::swap(a, b);
    if (a.mode == AccessMode::Read) std::swap(a, b);
    std::vector<machine::SyncInsertion> insertions;
    for (const auto kind : {machine::SyncInsertion::kSyncAllOnce, machine::SyncInsertion::kSyncAllBefore,
                            machine::SyncInsertion::kSyncAllAfter})
        insertions.insert(insertions.end(), {make_insertion(kind, a, b), make_insertion(kind, b, a)});
    return insertions;
}

std::string format_sync_name(const machine::SyncInsertion& insertion) {
    switch (insertion.kind) {
        case machine::SyncInsertion::kFlag:
            return checkers::format_event_name({Channel::kFlag, insertion.from, insertion.to});
        case machine::SyncInsertion::kPipeBarrier: return "PipeBarrier";
        case machine::SyncInsertion::kMemoryBarrier: return "LocalMemBar";
        default: return "SyncAll";
    }
}

diagnostics::Message describe_inserted_sync(const machine::SyncInsertion& insertion) {
    switch (insertion.kind) {
        case machine::SyncInsertion::kFlag:
            return make_message<phrase::kFlagPair>({{"event", format_sync_name(insertion)}});
        case machine::SyncInsertion::kPipeBarrier:
            return make_message<phrase::kPipeBarrier>({{"pipe", get_name(insertion.from)}});
        case machine::SyncInsertion::kMemoryBarrier:
            return make_message<phrase::kMemoryBarrier>({{"first", kMemTypes[insertion.memory_barrier.variant]},
                                                         {"second", kMemTypes[insertion.memory_barrier.detail]}});
        default: return make_message<phrase::kSyncAll>();
    }
}

diagnostics::Message describe_insertion(const machine::SyncInsertion& insertion) {
    const auto describe_line = [](const SourceLocation* site) {
        if (site == nullptr) return make_message<phrase::kUnknownLine>();
        return make_message<phrase::kLine>({{"file", support::format_path(site->file)}, {"line", site->line}});
    };
    return make_message<phrase::kInsertion>({{"sync", describe_inserted_sync(insertion)},
                                             {"after", describe_line(insertion.after)},
                                             {"before", describe_line(insertion.before)}});
}

bool is_same_insertion(const machine::SyncInsertion& a, const machine::SyncInsertion& b) {
    return a.from == b.from && a.to == b.to && machine::is_same_location(a.after, b.after) &&
           machine::is_same_location(a.before, b.before);
}

struct FixSearch {
    const diagnostics::Finding& race;
    const RerunCallback& rerun;
    machine::Launch launch;
    /// Two statements in a loop can race in both directions, and a vector function can have several call sites.
    static constexpr size_t kMaxInsertionCount = 4;
    int remaining_run_count = 10;

    /// Adds insertions until the race disappears, and returns that run.
    std::optional<SimulationResult> extend_fix(const checkers::Conflict& conflict) {
        std::vector<machine::SyncInsertion>& insertions = launch.sync_patches.insertions;
        for (const machine::SyncInsertion& candidate : list_candidate_insertions(conflict)) {
            const auto is_known = [&](const machine::SyncInsertion& insertion) {
                return is_same_insertion(insertion, candidate);
            };
            if (std::ranges::any_of(insertions, is_known) || remaining_run_count-- <= 0) continue;
            insertions.push_back(candidate);
            if (auto run = rerun(launch); run && run->execution.is_complete) {
                const diagnostics::Finding* const remaining_race = find_matching_finding(run->result.findings, race);
                if (remaining_race == nullptr) return run;
                const checkers::Conflict& next = checkers::find_race(*remaining_race)->first;
                // Between cores, only a remaining race with the roles reversed shows that the barrier had an effect.
                const bool has_progressed =
                    !next.is_cross_core() || (candidate.kind == machine::SyncInsertion::kSyncAllBefore &&
                                              next.earlier.instruction_info.site != candidate.after);
                if (has_progressed && insertions.size() < kMaxInsertionCount) {
                    if (auto extended_run = extend_fix(next)) return extended_run;
                }
            }
            insertions.pop_back();
        }
        return std::nullopt;
    }
};

}  // namespace

std::optional<diagnostics::Fix> find_fix(const diagnostics::Finding& race, const machine::Launch& launch,
                                         const SimulationResult& reference, const RerunCallback& rerun) {
    FixSearch search{race, rerun, launch};
    const auto run = search.extend_fix(checkers::find_race(race)->first);
    if (!run) return std::nullopt;
    const std::vector<machine::SyncInsertion>& insertions = search.launch.sync_patches.insertions;
    diagnostics::Message list = describe_insertion(insertions.front());
    for (const machine::SyncInsertion& insertion : insertions | std::views::drop(1))
        list = make_message<phrase::kInsertions>({{"earlier", list}, {"last", describe_insertion(insertion)}});
    return diagnostics::Fix{format_sync_name(insertions.front()), make_message<note::kFixAdd>({{"insertions", list}}),
                            static_cast<int64_t>(run->result.summary.cycles - reference.result.summary.cycles)};
}

}  // namespace davsim::analysis
