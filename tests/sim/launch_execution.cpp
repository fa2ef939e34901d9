// The machine on its own: parallel execution and its rollback, and the watchdog past the deadline.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <random>

#include "sim/analysis/simulate.h"
#include "sim/machine/core_view.h"
#include "tests/support/catch.h"

extern "C" void davsim_poll_loop(uint64_t exit_operand_hash, uint32_t has_no_exit);

namespace davsim::test {
namespace {

/// Launches of native code on one allocation of zeros, which is divided into tiles of one block each.
class BareMachine {
public:
    static constexpr uint32_t kTileCount = 64;
    static constexpr uint32_t kThreadCount = 4;

    BareMachine() {
        gm_.record_host_write(0, gm_.size());
        std::memset(gm_.data(), 0, gm_.size());
    }

    /// `run_block` must outlive the launch.
    template <typename Block>
    machine::Launch make_launch(uint32_t block_count, const Block& run_block) {
        machine::Launch launch;
        launch.block_count = block_count;
        launch.function = [](const void* closure) { (*static_cast<const Block*>(closure))(); };
        launch.closure = &run_block;
        launch.platform = &platform_;
        launch.memory = &memory_;
        launch.ub_bytes = platform_.ub_bytes;
        return launch;
    }

    machine::ExecutionResult run_without_observers(const machine::Launch& launch, uint32_t thread_count) {
        memory_.roll_back();
        run_count = 0;
        const auto create_no_observers = [&](const auto& /*gm_log*/) {
            ++run_count;
            return std::vector<machine::Observer*>{};
        };
        return machine::execute_launch(launch, create_no_observers, thread_count);
    }

    /// For kernel code: accesses the first byte of `tile` through the scalar unit.
    uint8_t& access_tile(uint32_t tile, bool is_write) const {
        davsim_context.site = &kSite;
        return *static_cast<uint8_t*>(davsim_access(gm_.data() + size_t{tile} * kBlockBytes, 1, is_write, &kSite));
    }
    uint8_t read_tile(uint32_t tile) const { return access_tile(tile, false); }
    void write_tile(uint32_t tile, uint8_t value) const { access_tile(tile, true) = value; }

    std::vector<uint8_t> get_tile_values(uint32_t count = kTileCount) const {
        std::vector<uint8_t> values(count);
        for (size_t tile = 0; tile < count; ++tile) values[tile] = gm_.data()[tile * kBlockBytes];
        return values;
    }

    int run_count = 0;

private:
    static constexpr SourceLocation kSite = {"bare.asc", "kernel", "", 1, 1};

    platform::Platform platform_ = platform::load_platform("950");
    machine::GlobalMemory memory_{1U << 20U, 0};
    machine::Allocation& gm_ = *memory_.allocate(uint64_t{kTileCount} * kBlockBytes);
};

uint32_t get_running_block() { return davsim_get_registers()->block; }

void wait_for_all_blocks() {
    davsim_drain_pipes();
    davsim_set_cross_core_flag(Pipe::MTE3, 0, false);
    davsim_wait_cross_core_flag(Pipe::S, 0);
}

}  // namespace

TEST_CASE_METHOD(BareMachine, "machine: with no checkers, cores that share GM are rolled back and run serially") {
    // Block 0 starts only once block 1 has read its tile, so the parallel run is certain to differ from the serial one.
    std::atomic<bool> has_second_block_read = false;
    const auto run_block = [&] {
        const uint32_t block = get_running_block();
        if (block == 0) has_second_block_read.wait(false);
        write_tile(block + 1, read_tile(block) + read_tile(block + 1) + 1);
        has_second_block_read = true;
        has_second_block_read.notify_all();
    };
    const machine::ExecutionResult result = run_without_observers(make_launch(2, run_block), 2);
    CHECK(result.is_complete);
    CHECK(result.thread_count == 1);
    CHECK(run_count == 2);
    CHECK(get_tile_values(3) == std::vector<uint8_t>{0, 1, 2});
}

TEST_CASE_METHOD(BareMachine, "machine: cores that share GM only across a barrier keep their threads") {
    const auto run_block = [&] {
        const uint32_t block = get_running_block();
        write_tile(block, block + 1);
        wait_for_all_blocks();
        write_tile(4 + block, read_tile((block + 1) % 4) + read_tile(0));
    };
    CHECK(run_without_observers(make_launch(4, run_block), kThreadCount).thread_count == kThreadCount);
    CHECK(run_count == 1);
    CHECK(get_tile_values(8) == std::vector<uint8_t>{1, 2, 3, 4, 3, 4, 5, 2});
}

TEST_CASE_METHOD(BareMachine, "machine: a write to an allocation that seemed read-only is a conflict too") {
    // The read of the last tile comes after too many reads to be logged, and before any write.
    std::atomic<bool> has_second_block_read = false;
    const auto run_block = [&] {
        if (get_running_block() == 0) {
            has_second_block_read.wait(false);
            return write_tile(kTileCount - 1, 7);
        }
        uint8_t value = 0;
        for (uint32_t tile = 1; tile < kTileCount; ++tile) {
            value = read_tile(tile);
            davsim_drain_pipes();
        }
        has_second_block_read = true;
        has_second_block_read.notify_all();
        write_tile(0, value);
    };
    CHECK(run_without_observers(make_launch(2, run_block), 2).thread_count == 1);
    CHECK(run_count == 3);
    CHECK(get_tile_values(1) == std::vector<uint8_t>{7});
}

TEST_CASE_METHOD(BareMachine, "machine: the fallback to one thread agrees with a comparison of all accesses") {
    struct TileAccess {
        uint32_t block;
        uint32_t phase;
        uint32_t tile;
        bool is_write;
    };
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same programs every time
    int conflict_count = 0;
    constexpr int kTrialCount = 100;
    for (int trial = 0; trial < kTrialCount; ++trial) {
        const auto draw_below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
        std::vector<TileAccess> accesses(8);
        for (TileAccess& access : accesses) access = {draw_below(3), draw_below(2), draw_below(12), draw_below(2) == 0};
        bool has_conflict = false;
        for (const TileAccess& a : accesses) {
            for (const TileAccess& b : accesses)
                has_conflict =
                    has_conflict || (a.is_write && a.block != b.block && a.phase == b.phase && a.tile == b.tile);
        }
        const auto run_block = [&] {
            uint8_t sum = get_running_block() + 1;
            for (uint32_t phase = 0; phase < 2; ++phase) {
                for (const TileAccess& access : accesses) {
                    if (access.block != get_running_block() || access.phase != phase) continue;
                    if (access.is_write) write_tile(access.tile, sum);
                    else sum += read_tile(access.tile);
                }
                wait_for_all_blocks();
            }
        };
        const machine::Launch launch = make_launch(3, run_block);
        run_without_observers(launch, 1);
        const std::vector<uint8_t> serial_values = get_tile_values();
        INFO(trial);
        REQUIRE(run_without_observers(launch, 3).thread_count == (has_conflict ? 1 : 3));
        REQUIRE(get_tile_values() == serial_values);
        conflict_count += has_conflict ? 1 : 0;
    }
    CHECK(conflict_count > kTrialCount / 4);
    CHECK(conflict_count < kTrialCount * 3 / 4);
}

TEST_CASE_METHOD(BareMachine, "machine: the parameter checker only observes, and sites name the kind of core") {
    const auto run_block = [&] {
        write_tile(0, 1);
        Extent extent{Extent::kLanes, 1, {65}};
        davsim_resolve_extent(&extent, 64);
        write_tile(1, extent.mask[0]);
    };
    const machine::Launch launch = make_launch(1, run_block);
    const analysis::SimulationResult simulation = analysis::simulate_launch(launch, 1);
    const std::vector<uint8_t> checked_values = get_tile_values();
    REQUIRE(simulation.result.findings.size() == 1);
    CHECK(simulation.result.findings[0].rule == diagnostics::get_rule_id(rule::kBadParameterMask));
    CHECK(simulation.result.findings[0].sites.at(0).core == "aiv");
    CHECK(simulation.result.summary.pipes == std::vector{Pipe::S, Pipe::V, Pipe::MTE2, Pipe::MTE3});
    CHECK(run_without_observers(launch, 1).is_complete);
    CHECK(get_tile_values() == checked_values);
}

TEST_CASE_METHOD(BareMachine, "machine: past the deadline's grace, a few repeats are no evidence of an endless loop") {
    uint64_t iteration_count = 0;
    const auto run_block = [&] {
        read_tile(0);
        davsim_poll();
        for (uint64_t i = 0; i < iteration_count; ++i) davsim_poll_loop(0, 0);
    };
    machine::Launch launch = make_launch(1, run_block);

    iteration_count = 2000;
    launch.deadline = support::Deadline::from_timeout(-10);
    const analysis::SimulationResult past_grace = analysis::simulate_launch(launch, 1);
    CHECK(past_grace.result.findings.empty());
    CHECK(past_grace.execution.missing_feature.value_or("").contains("--timeout"));

    iteration_count = UINT64_MAX;
    launch.deadline = support::Deadline::from_timeout(-0.001);
    const analysis::SimulationResult within_grace = analysis::simulate_launch(launch, 1);
    REQUIRE(within_grace.result.findings.size() == 1);
    CHECK(within_grace.result.findings[0].rule == "timeout.repeating-loop");
}

}  // namespace davsim::test
