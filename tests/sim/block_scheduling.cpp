// The assignment of blocks to cores, and the delivery of cross-core flags.
#include <vector>

#include "sim/machine/block_scheduler.h"
#include "sim/machine/sync/cross_core_flags.h"
#include "tests/support/catch.h"

using namespace davsim;

namespace {

/// Returns the block that each request in `cores` gets on a chip with two cores, or -1 if it gets none.
std::vector<int> take_blocks(machine::BlockScheduler::Policy policy, uint32_t block_count,
                             const std::vector<uint32_t>& cores) {
    platform::Platform platform;
    platform.vector_core_count = 2;
    machine::BlockScheduler scheduler(block_count, platform, policy);
    std::vector<int> blocks;
    for (const uint32_t core : cores) {
        const auto block = scheduler.take_next_block(core);
        blocks.push_back(block ? static_cast<int>(*block) : -1);
    }
    return blocks;
}

struct FlagFixture {
    using BlockLists = std::vector<std::vector<uint32_t>>;
    static constexpr uint8_t kFlag = 3;

    FlagFixture() {
        for (uint32_t block = 0; block < counters.size(); ++block) flags.attach_block(block, counters[block]);
    }
    void set_flag(uint32_t block, bool pair_only) {
        ++counters[block][kFlag].arrival_count;
        counters[block][kFlag].pair_only = pair_only;
    }

    std::vector<machine::CrossCoreFlagCounters> counters{4};
    BlockLists receivers;
    machine::CrossCoreFlags flags{4, 4, [this](const machine::BarrierRelease& release) {
                                      receivers.emplace_back(release.receivers.begin(), release.receivers.end());
                                  }};
};

}  // namespace

TEST_CASE("block scheduler: each policy assigns every block once") {
    using enum machine::BlockScheduler::Policy;
    CHECK(take_blocks(RoundRobin, 5, {1, 0, 1, 1, 0, 0, 0}) == std::vector{1, 0, 3, -1, 2, 4, -1});
    CHECK(take_blocks(FirstFreeCore, 5, {1, 0, 1, 1, 0, 0, 1}) == std::vector{1, 0, 2, 3, 4, -1, -1});
}

TEST_CASE_METHOD(FlagFixture, "flag delivery: a pair's flag reaches only that pair, once both blocks have set it") {
    const std::vector<uint32_t> running_blocks = {0, 1, 2, 3};
    set_flag(1, true);
    set_flag(2, true);
    flags.deliver_flags(running_blocks);
    CHECK(receivers.empty());
    set_flag(3, true);
    flags.deliver_flags(running_blocks);
    CHECK(receivers == BlockLists{{2, 3}});
    CHECK(counters[1][kFlag].release_count == 0);
    CHECK(counters[2][kFlag].release_count == 1);
}

TEST_CASE_METHOD(FlagFixture, "flag delivery: a set counts after its block has ended") {
    for (uint32_t block = 0; block < 4; ++block) set_flag(block, false);
    flags.detach_block(0);
    counters[0] = {};
    flags.deliver_flags(std::vector<uint32_t>{1, 2, 3});
    CHECK(receivers == BlockLists{{0, 1, 2, 3}});
}
