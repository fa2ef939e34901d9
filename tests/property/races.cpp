// Compares the race checker with an exhaustive search on small random programs. The search is a state machine of pipes,
// flags and locks that shares no code with the simulator or its vector clocks.
#include <fmt/core.h>

#include <random>
#include <set>
#include <unordered_set>

#include "sim/analysis/simulate.h"
#include "sim/runtime/device.h"
#include "tests/support/catch.h"

using namespace davsim;

namespace {

constexpr int kScalarPipe = 0;
constexpr int kVectorPipe = 1;
constexpr int kLoadPipe = 2;
constexpr int kStorePipe = 3;
/// Cells 0 to 2 are blocks of UB, and 3 and 4 are blocks of GM.
constexpr int kUbCellCount = 3;
constexpr int kNoCell = -1;

struct ModelInstruction {
    enum Kind : uint8_t { kWork, kSet, kWait, kBarrier, kDrain, kLock, kUnlock };
    Kind kind;
    int pipe;
    int read_cell = kNoCell;
    int written_cell = kNoCell;
    int peer_pipe = 0;  ///< The other pipe of a set or wait.
    int id = 0;
};
using ModelProgram = std::vector<ModelInstruction>;
using IndexPairs = std::set<std::pair<size_t, size_t>>;

ModelProgram generate_sync_program(std::mt19937& random) {
    const auto draw_below = [&](size_t limit) { return static_cast<int>(random() % limit); };
    ModelProgram program;
    for (int count = 2 + draw_below(3); count > 0; --count) {
        const int pipe = draw_below(4);
        const int ub = draw_below(2);
        const int gm = kUbCellCount + draw_below(2);
        if (pipe == kScalarPipe)
            program.push_back(draw_below(2) == 0 ? ModelInstruction{ModelInstruction::kWork, kScalarPipe, ub}
                                                 : ModelInstruction{ModelInstruction::kWork, kScalarPipe, kNoCell, ub});
        if (pipe == kVectorPipe)
            program.push_back({ModelInstruction::kWork, kVectorPipe, ub, (ub + 1 + draw_below(2)) % kUbCellCount});
        if (pipe == kLoadPipe) program.push_back({ModelInstruction::kWork, kLoadPipe, gm, ub});
        if (pipe == kStorePipe) program.push_back({ModelInstruction::kWork, kStorePipe, ub, gm});
    }
    const auto insert_steps = [&](int index, const ModelProgram& steps) {
        program.insert(program.begin() + index, steps.begin(), steps.end());
    };
    for (int id = 0, count = draw_below(5); id < count; ++id) {
        // Usually synchronizes the pipes of two adjacent steps; otherwise almost no program would be race-free.
        const int index = 1 + draw_below(program.size() - 1);
        const int source_pipe = draw_below(4) == 0 ? draw_below(4) : program[index - 1].pipe;
        const int destination_pipe = draw_below(4) == 0 ? draw_below(4) : program[index].pipe;
        const int choice = draw_below(8);
        if (choice == 0) {
            insert_steps(index, {{ModelInstruction::kDrain, kScalarPipe}});
        } else if (source_pipe == destination_pipe) {
            if (source_pipe >= kLoadPipe) insert_steps(index, {{ModelInstruction::kBarrier, source_pipe}});
        } else if (choice <= 2) {
            insert_steps(index, {{ModelInstruction::kLock, source_pipe, kNoCell, kNoCell, 0, id},
                                 {ModelInstruction::kUnlock, source_pipe, kNoCell, kNoCell, 0, id},
                                 {ModelInstruction::kLock, destination_pipe, kNoCell, kNoCell, 0, id},
                                 {ModelInstruction::kUnlock, destination_pipe, kNoCell, kNoCell, 0, id}});
        } else {
            insert_steps(index, {{ModelInstruction::kSet, source_pipe, kNoCell, kNoCell, destination_pipe, id}});
            insert_steps(choice == 3 ? draw_below(program.size() + 1) : index + 1,
                         {{ModelInstruction::kWait, destination_pipe, kNoCell, kNoCell, source_pipe, id}});
        }
    }
    return program;
}

/// Visits every reachable state. Two conflicting accesses race if both are in flight in some state.
class ExhaustiveSearch {
public:
    explicit ExhaustiveSearch(const ModelProgram& program) : program_(program) { visit_state(0, 0, 0); }

    IndexPairs races;
    bool can_terminate = false;

private:
    using StepSet = uint32_t;
    static bool contains_step(StepSet set, size_t step) { return (set >> step & 1U) != 0; }

    template <typename Predicate>
    StepSet select_steps(size_t end, Predicate predicate) const {
        StepSet set = 0;
        for (size_t i = 0; i < end; ++i) set |= (predicate(program_[i]) ? 1U : 0U) << i;
        return set;
    }

    /// Returns the steps that must finish before step `i` can finish.
    StepSet get_finish_dependencies(size_t i) const {
        const ModelInstruction& step = program_[i];
        switch (step.kind) {
            case ModelInstruction::kWork: return 0;
            case ModelInstruction::kDrain: return (1U << i) - 1;
            case ModelInstruction::kWait:
                return select_steps(program_.size(), [&](const ModelInstruction& other) {
                    return other.kind == ModelInstruction::kSet && other.id == step.id;
                });
            case ModelInstruction::kLock:
                return select_steps(i, [&](const ModelInstruction& other) {
                    return other.kind == ModelInstruction::kUnlock && other.id == step.id;
                });
            default: return select_steps(i, [&](const ModelInstruction& other) { return other.pipe == step.pipe; });
        }
    }

    /// Returns the steps that must finish before step `i` can start. On a DMA pipe, only waits, locks and barriers
    /// block later steps.
    StepSet get_start_dependencies(size_t i) const {
        return select_steps(i, [&](const ModelInstruction& other) {
            return other.pipe == program_[i].pipe &&
                   (other.pipe < kLoadPipe || other.kind == ModelInstruction::kWait ||
                    other.kind == ModelInstruction::kLock || other.kind == ModelInstruction::kBarrier);
        });
    }

    bool has_conflict(size_t i, size_t j) const {
        const ModelInstruction& a = program_[i];
        const ModelInstruction& b = program_[j];
        const bool overlaps =
            (a.written_cell != kNoCell && (a.written_cell == b.written_cell || a.written_cell == b.read_cell)) ||
            (b.written_cell != kNoCell && b.written_cell == a.read_cell);
        // Two copies on one pipe trigger only a warning if a lock of a previously released ID is between them.
        for (size_t k = i; k < j && a.pipe == b.pipe; ++k) {
            if (program_[k].kind == ModelInstruction::kLock && program_[k].pipe == a.pipe &&
                get_finish_dependencies(k) != 0)
                return false;
        }
        return overlaps;
    }

    void visit_state(size_t issued_count, StepSet started, StepSet finished) {
        if (!visited_states_.insert(issued_count << 48U | uint64_t{started} << 24U | finished).second) return;
        can_terminate = can_terminate || finished == (1U << program_.size()) - 1;
        const StepSet in_flight = started & ~finished;
        bool is_scalar_busy = false;
        std::array<bool, 4> has_unstarted{};
        for (size_t i = 0; i < issued_count; ++i) {
            is_scalar_busy = is_scalar_busy || (program_[i].pipe == kScalarPipe && !contains_step(finished, i));
            if (!contains_step(started, i) && !std::exchange(has_unstarted[program_[i].pipe], true) &&
                (get_start_dependencies(i) & ~finished) == 0)
                visit_state(issued_count, started | 1U << i, finished);
            if (!contains_step(in_flight, i)) continue;
            if ((get_finish_dependencies(i) & ~finished) == 0) visit_state(issued_count, started, finished | 1U << i);
            for (size_t j = i + 1; j < issued_count; ++j) {
                if (contains_step(in_flight, j) && has_conflict(i, j)) races.emplace(i, j);
            }
        }
        if (issued_count < program_.size() && !is_scalar_busy) visit_state(issued_count + 1, started, finished);
    }

    const ModelProgram& program_;
    std::unordered_set<uint64_t> visited_states_;
};

/// Returns a source location whose line number is `step`.
const SourceLocation* get_step_location(size_t step) {
    static const auto sites = [] {
        std::array<SourceLocation, 24> result{};
        for (uint32_t line = 0; line < result.size(); ++line) result[line] = {"random.asc", "kernel", "step", line, 1};
        return result;
    }();
    return &sites.at(step);
}

void execute_model_program(const ModelProgram& program, uint64_t gm) {
    const uint64_t ub = davsim_register_buffer(0, uint64_t{kUbCellCount} * kBlockBytes);
    const auto get_cell_address = [&](int cell) {
        return cell < kUbCellCount ? ub + cell * 32ULL : gm + (cell - kUbCellCount) * 32ULL;
    };
    for (size_t i = 0; i < program.size(); ++i) {
        const ModelInstruction& step = program[i];
        const auto pipe = static_cast<Pipe>(step.pipe);
        davsim_context.site = get_step_location(i);
        if (step.kind == ModelInstruction::kSet) davsim_set_flag(pipe, static_cast<Pipe>(step.peer_pipe), step.id);
        if (step.kind == ModelInstruction::kWait) davsim_wait_flag(static_cast<Pipe>(step.peer_pipe), pipe, step.id);
        if (step.kind == ModelInstruction::kBarrier) davsim_issue_pipe_barrier(pipe);
        if (step.kind == ModelInstruction::kDrain) davsim_drain_pipes();
        if (step.kind == ModelInstruction::kLock) davsim_lock_mutex(pipe, step.id, true);
        if (step.kind == ModelInstruction::kUnlock) davsim_unlock_mutex(pipe, step.id);
        if (step.kind == ModelInstruction::kWork && step.pipe == kScalarPipe) {
            void* const cell = reinterpret_cast<void*>(get_cell_address(std::max(step.read_cell, step.written_cell)));
            auto* const byte =
                static_cast<uint8_t*>(davsim_access(cell, 1, step.written_cell != kNoCell, get_step_location(i)));
            if (step.written_cell != kNoCell) *byte = i;
        } else if (step.kind == ModelInstruction::kWork) {
            Transfer transfer{};
            transfer.dst = get_cell_address(step.written_cell);
            transfer.src = get_cell_address(step.read_cell);
            transfer.burst_bytes = kBlockBytes;
            transfer.type = DType::U8;
            davsim_issue_transfer(pipe, &transfer);
        }
    }
}

std::string format_model_program(const ModelProgram& program) {
    constexpr std::array kNames = {"work", "set", "wait", "barrier", "drain", "lock", "unlock"};
    std::string text;
    for (const ModelInstruction& step : program)
        text += fmt::format("{} on {}: reads {}, writes {}, peer {}, ID {}\n", kNames[step.kind], kPipeNames[step.pipe],
                            step.read_cell, step.written_cell, step.peer_pipe, step.id);
    return text;
}

}  // namespace

TEST_CASE("the race verdict agrees with an exhaustive search of the schedules") {
    const platform::Platform platform = platform::load_platform("950");
    runtime::Options options;
    options.auto_sync = false;
    runtime::Device device(platform, options, [](const diagnostics::Report& /*partial_report*/) {});
    const machine::Allocation& gm = *device.get_memory().allocate(64);
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same programs every time
    int racy_count = 0;
    int race_free_count = 0;
    int deadlock_count = 0;
    for (int trial = 0; trial < 1000; ++trial) {
        const ModelProgram program = generate_sync_program(random);
        INFO(format_model_program(program));
        const ExhaustiveSearch search(program);
        const auto run_block = [&] { execute_model_program(program, gm.get_address()); };
        machine::Launch launch = device.prepare_launch("random", 1, run_block);
        std::set<std::vector<uint8_t>> results;
        for (const machine::Schedule& schedule : {machine::Schedule{}, machine::Schedule::make_random(trial)}) {
            launch.schedule = schedule;
            const analysis::SimulationResult simulation = analysis::simulate_launch(launch, 1);
            results.emplace(gm.data(), gm.data() + gm.size());
            device.get_memory().roll_back();
            REQUIRE(simulation.execution.is_complete == search.can_terminate);
            if (!search.can_terminate) continue;
            IndexPairs reported;
            for (const diagnostics::Finding& finding : simulation.result.findings) {
                if (finding.kind == "race" && finding.is_error)
                    reported.emplace(
                        std::minmax(finding.sites.at(0).stack.at(0).line, finding.sites.at(1).stack.at(0).line));
            }
            // The checker reports a race only with the latest write, so it may list fewer pairs than the search.
            REQUIRE(reported.empty() == search.races.empty());
            REQUIRE(std::ranges::includes(search.races, reported));
        }
        if (search.can_terminate && search.races.empty()) REQUIRE(results.size() == 1);
        ++(!search.can_terminate ? deadlock_count : search.races.empty() ? race_free_count : racy_count);
    }
    INFO(racy_count << " racy, " << race_free_count << " clean, " << deadlock_count << " stuck");
    CHECK(racy_count > 200);
    CHECK(race_free_count > 200);
    CHECK(deadlock_count > 5);
}
