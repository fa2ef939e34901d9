#include "sim/checkers/cross_core_clock.h"

#include <map>
#include <random>

#include "tests/support/catch.h"

namespace davsim {

TEST_CASE("cross-core clocks equal the element-wise maximum of plain maps") {
    const uint32_t block_count = GENERATE(1U, 16U, 17U, 300U, 65535U);
    std::mt19937 random(block_count);
    checkers::CrossCoreClockPool pool(block_count);
    using Model = std::map<std::pair<uint32_t, Pipe>, uint32_t>;
    std::vector<std::pair<const checkers::CrossCoreClock*, Model>> clocks(1);
    for (int step = 0; step < 200; ++step) {
        auto [clock, model] = clocks[random() % clocks.size()];
        Model incoming;
        if (step % 2 == 0) {
            std::map<uint32_t, checkers::PipeClock> updates;
            for (int i = 0; i < 3; ++i) updates[random() % block_count][kPipes[random() % kPipeCount]] = random() % 50;
            clock = pool.update(clock,
                                std::vector<checkers::CrossCoreClockPool::BlockClock>(updates.begin(), updates.end()));
            for (const auto& [block, progress] : updates) {
                for (const Pipe pipe : kPipes) incoming[{block, pipe}] = progress[pipe];
            }
        } else {
            const auto& other = clocks[random() % clocks.size()];
            clock = pool.join(clock, other.first);
            REQUIRE(pool.join(clock, other.first) == clock);
            incoming = other.second;
        }
        for (const auto& [key, value] : incoming) model[key] = std::max(model[key], value);
        model.try_emplace({random() % block_count, Pipe::V}, 0);
        Model actual;
        for (const auto& [key, value] : model) actual[key] = checkers::get_pipe_clock(clock, key.first)[key.second];
        REQUIRE(actual == model);
        clocks.emplace_back(clock, model);
    }
}

}  // namespace davsim
