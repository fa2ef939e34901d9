#include "sim/machine/schedule.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <numeric>
#include <regex>

#include "sim/support/errors.h"

namespace davsim::machine {
namespace {

uint64_t hash_instruction(uint64_t seed, uint32_t block, uint32_t seq) {
    const std::array key = {block, seq};
    return XXH3_64bits_withSeed(&key, sizeof key, seed);
}

}  // namespace

Schedule Schedule::make_targeted_schedule(Kind kind, uint32_t block, uint32_t seq) {
    Schedule schedule;
    schedule.kind = kind;
    schedule.target_block = block;
    schedule.target_seq = seq;
    return schedule;
}

Schedule Schedule::make_random(uint64_t seed) {
    Schedule schedule;
    schedule.kind = kRandom;
    schedule.seed = seed;
    return schedule;
}

Schedule Schedule::from_string(const std::string& text) {
    if (text == "issue" || text == "timed") return make_targeted_schedule(text == "issue" ? kIssue : kTimed, 0, 0);
    std::smatch parts;
    if (std::regex_match(text, parts, std::regex(R"(random:(\d{1,19}))"))) return make_random(std::stoull(parts[1]));
    const std::regex witness_pattern(
        R"((hold|late|overtake):(\d{1,9})\.(\d{1,9})\.(\d{1,9})(?:\.(\d{1,9})\.(\d{1,9}))?)");
    if (!std::regex_match(text, parts, witness_pattern) || parts[5].matched != (parts[1] == "overtake"))
        throw support::BadInput(
            fmt::format("unknown schedule '{}'; expected issue, timed, random:SEED or a witness schedule", text));
    Schedule schedule =
        make_targeted_schedule(parts[1] == "hold" ? kHold : kLate, std::stoul(parts[3]), std::stoul(parts[4]));
    schedule.target_launch = std::stoul(parts[2]);
    if (parts[5].matched) {
        schedule.kind = kOvertake;
        schedule.earlier_op = std::stoul(parts[5]);
        schedule.later_op = std::stoul(parts[6]);
    }
    return schedule;
}

std::string Schedule::to_string() const {
    if (kind == kRandom) return fmt::format("random:{}", seed);
    if (!has_target()) return kind == kTimed ? "timed" : "issue";
    const std::string instruction = fmt::format("{}.{}.{}", target_launch, target_block, target_seq);
    if (kind == kOvertake) return fmt::format("overtake:{}.{}.{}", instruction, earlier_op, later_op);
    return (kind == kHold ? "hold:" : "late:") + instruction;
}

ScheduledTimes Schedule::compute_times(uint32_t block, const Instruction& instruction) const {
    const uint32_t seq = instruction.seq;
    switch (kind) {
        case kIssue:
        case kLate:
        case kOvertake: break;
        case kTimed:
            // Different values may make the kernel issue more instructions than the earlier run. Those execute in
            // program order.
            if (block < recorded_times.size() && seq < recorded_times[block].size()) return recorded_times[block][seq];
            return {ScheduledTimes::kDelayed - 1, 0};
        case kRandom: {
            // Delays are distributed over several scales, from 0 to more than the queue depth.
            const uint64_t bits = hash_instruction(seed, block, seq);
            return {seq, seq + (bits >> 8U) % (1U << (bits % 8))};
        }
        case kHold: return {0, targets_instruction(kHold, block, seq) ? ScheduledTimes::kDelayed : 0};
    }
    return {};
}

std::vector<uint32_t> Schedule::compute_core_order(uint32_t core_count) const {
    std::vector<uint32_t> order(core_count);
    std::iota(order.begin(), order.end(), 0);
    if (kind == kRandom) std::ranges::sort(order, {}, [&](uint32_t core) { return hash_instruction(seed, core, 0); });
    return order;
}

}  // namespace davsim::machine
