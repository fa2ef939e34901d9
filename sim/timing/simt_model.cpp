// Between two barriers, the warps share the issue slots, UB banks and cache, and hide each other's latency. The busiest
// of those resources determines the time, unless one warp's dependency chain of instructions and loads is longer.
#include "sim/timing/simt_model.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "sim/machine/core_view.h"

namespace davsim::timing {
namespace {

constexpr uint64_t kSubbankBytes = 8;
constexpr uint64_t kSimtSubbankCount = 32;

/// Statistics of the warps' load or store requests, extrapolated from the sample.
struct WarpRequestCounts {
    double count = 0;
    double line_count = 0;
    double new_line_count = 0;      ///< Lines that the same warp has not recently accessed.
    double bank_word_count = 0;     ///< distinct words on the busiest subbank
    double bank_lane_count = 0;     ///< lanes on the busiest subbank
    double address_lane_count = 0;  ///< lanes on the busiest address
};

WarpRequestCounts count_warp_requests(const ThreadStream& stream, uint64_t line_bytes) {
    std::array<std::array<uint64_t, kWarpSize>, LaneAccess::kSamplesPerWarp> addresses;  // NOLINT: filled up to `lanes`
    std::vector<uint64_t> warp_lines;
    WarpRequestCounts sum;
    for (auto next = stream.samples.begin(); next != stream.samples.end();) {
        std::array<uint8_t, LaneAccess::kSamplesPerWarp> lane_counts{};
        for (const uint32_t warp = next->instruction / LaneAccess::kSamplesPerWarp;
             next != stream.samples.end() && next->instruction / LaneAccess::kSamplesPerWarp == warp; ++next) {
            const uint32_t index = next->instruction % LaneAccess::kSamplesPerWarp;
            addresses[index][lane_counts[index]++] = next->address - stream.base_address;
        }
        warp_lines.clear();
        for (uint32_t index = 0; index < lane_counts.size() && lane_counts[index] > 0; ++index) {
            const auto sorted = std::span(addresses[index]).first(lane_counts[index]);
            std::ranges::sort(sorted);
            std::array<uint8_t, kSimtSubbankCount> word_counts{};
            std::array<uint8_t, kSimtSubbankCount> bank_lane_counts{};
            uint32_t repeat_count = 0;
            uint32_t max_repeat_count = 0;
            uint64_t previous_address = ~0ULL;
            for (const uint64_t address : sorted) {
                if (address / line_bytes != previous_address / line_bytes) warp_lines.push_back(address / line_bytes);
                word_counts[address / kSubbankBytes % kSimtSubbankCount] +=
                    address / kSubbankBytes != previous_address / kSubbankBytes ? 1 : 0;
                ++bank_lane_counts[address / kSubbankBytes % kSimtSubbankCount];
                repeat_count = std::exchange(previous_address, address) == address ? repeat_count + 1 : 1;
                max_repeat_count = std::max(max_repeat_count, repeat_count);
            }
            ++sum.count;
            sum.bank_word_count += std::ranges::max(word_counts);
            sum.bank_lane_count += std::ranges::max(bank_lane_counts);
            sum.address_lane_count += max_repeat_count;
        }
        sum.line_count += static_cast<double>(warp_lines.size());
        std::ranges::sort(warp_lines);
        sum.new_line_count += static_cast<double>(std::ranges::unique(warp_lines).begin() - warp_lines.begin());
    }
    const double scale = static_cast<double>(stream.access_count) / static_cast<double>(stream.samples.size());
    return {sum.count * scale,           sum.line_count * scale,      sum.new_line_count * scale,
            sum.bank_word_count * scale, sum.bank_lane_count * scale, sum.address_lane_count * scale};
}

/// Returns the average number of consecutive accesses that a lane makes to one cache line.
double compute_accesses_per_line(const ThreadStream& stream, uint64_t line_bytes) {
    size_t line_change_count = 1;
    for (size_t i = 1; i < stream.samples.size(); ++i) {
        const LaneAccess& previous = stream.samples[i - 1];
        const LaneAccess& access = stream.samples[i];
        if (access.instruction != previous.instruction + 1 ||
            access.address / line_bytes != previous.address / line_bytes)
            ++line_change_count;
    }
    return static_cast<double>(stream.samples.size()) / static_cast<double>(line_change_count);
}

/// A lane transfers at most 8 bytes per access, or only its alignment if that is less than 4 bytes.
double count_access_parts(const ThreadStream& stream) {
    const uint32_t alignment = get_alignment_mask(stream.kind) + 1;
    return std::ceil(static_cast<double>(stream.byte_count) / (alignment < 4 ? alignment : 8));
}

}  // namespace

SimtModel::SimtModel(const machine::CoreView& core, BlockLog& log)
    : core_(core),
      simt_(core.get_launch().platform->simt),
      log_(log),
      has_started_(core.get_block() >= core.get_launch().get_core_count()) {}

double SimtModel::compute_ub_cycles(const ThreadStream& stream) {
    const WarpRequestCounts requests = count_warp_requests(stream, simt_.line_bytes);
    if (stream.get_mode() == AccessMode::Atomic) return requests.bank_lane_count * simt_.ub_atomic_cycles;
    const double cycles_per_word = count_access_parts(stream) * simt_.bank_cycles;
    log_.conflict_cycles += (requests.bank_word_count - requests.count) * cycles_per_word;
    return requests.bank_word_count * cycles_per_word;
}

/// Also raises `latency` to the time that one warp waits for these loads. The loads of one loop iteration are assumed
/// to overlap.
double SimtModel::compute_gm_cycles(const ThreadStream& stream, double& latency) {
    WarpRequestCounts requests = count_warp_requests(stream, simt_.line_bytes);
    const double iteration_count = requests.count / std::popcount(stream.warp_mask);
    if (stream.get_mode() == AccessMode::Atomic) {
        if ((stream.kind & kResultUnused) != 0 && stream.byte_count <= 4) {
            const double replay_count = requests.address_lane_count - requests.count;
            atomic_cycles_[stream.site] += (requests.line_count + replay_count) * simt_.gm_reduction_cycles;
            return requests.line_count * simt_.miss_cycles + replay_count * simt_.gm_conflict_cycles;
        }
        atomic_cycles_[stream.site] += static_cast<double>(stream.access_count) * simt_.gm_atomic_cycles;
        latency = std::max(latency, iteration_count * simt_.load_latency);
        return static_cast<double>(stream.access_count) * simt_.miss_cycles;
    }

    // Conditional stores with the same ordinal come from different iterations in different lanes, which overstates
    // `line_count`.
    if (stream.get_mode() == AccessMode::Write)
        requests.line_count = std::min(requests.line_count,
                                       requests.new_line_count * compute_accesses_per_line(stream, simt_.line_bytes));
    double miss_count = requests.line_count;
    if (stream.get_mode() == AccessMode::Read) {
        const uint64_t extent = stream.end_address - stream.begin_address;
        if ((stream.kind & (kUncached | kVolatile)) == 0) {
            miss_count = requests.new_line_count;
            if (extent <= simt_.min_cache_bytes)
                miss_count = std::min(miss_count, std::ceil(static_cast<double>(extent) / simt_.line_bytes));
        }
        latency = std::max(
            latency, std::max(1.0, iteration_count * std::min(1.0, miss_count / requests.count)) * simt_.load_latency);
        if (stream.is_extent_only) {
            const uint64_t line_count =
                std::clamp<uint64_t>(std::llround(miss_count), 1, extent / simt_.line_bytes + 1);
            scattered_loads_.push_back({.space = MemorySpace::GM,
                                        .mode = AccessMode::Read,
                                        .count = static_cast<uint32_t>(line_count),
                                        .address = stream.begin_address,
                                        .byte_count = stream.byte_count,
                                        .stride = static_cast<int64_t>((extent - stream.byte_count) / line_count)});
        }
    }
    return count_access_parts(stream) * (requests.count * simt_.request_cycles + miss_count * simt_.miss_cycles +
                                         (requests.line_count - miss_count) * simt_.hit_cycles);
}

void SimtModel::add_phase(const SimtPhase& phase) {
    double memory_cycles = 0;
    double latency = 0;
    const double previous_conflict_cycles = log_.conflict_cycles;
    for (const ThreadStream* stream : phase.streams)
        memory_cycles +=
            stream->get_space() == MemorySpace::UB ? compute_ub_cycles(*stream) : compute_gm_cycles(*stream, latency);
    // A bank conflict reissues the instruction.
    const double issue_cycles =
        phase.warp_operations * simt_.operation_cycles + log_.conflict_cycles - previous_conflict_cycles;
    const double busy_cycles = std::max(memory_cycles, issue_cycles);
    const double dependency_chain_cycles =
        latency + static_cast<double>(phase.max_thread_operations) * simt_.operation_latency;
    // The latency of the first load cannot be hidden.
    cycles_ +=
        simt_.barrier_cycles + std::max(busy_cycles + std::min(latency, simt_.load_latency), dependency_chain_cycles);
}

void SimtModel::add_traffic(const Access& access, double atomic_cycles) {
    const machine::Allocation* const allocation = core_.find_nearest_allocation(access.address);
    const uint64_t extent = access.get_end_address() - access.get_begin_address();
    if (allocation == nullptr || !allocation->contains(access.get_begin_address(), extent)) return;
    // Assumes that listed addresses are evenly spaced, and merges runs that share a cache line.
    uint32_t count = access.count;
    for (uint32_t i = 1; access.addresses != nullptr && i < access.count; ++i)
        count -=
            access.get_run_address(i) / simt_.line_bytes == access.get_run_address(i - 1) / simt_.line_bytes ? 1 : 0;
    const uint64_t stride = count == 1 ? 0 : (extent - access.byte_count) / (count - 1);
    const bool is_dense = stride < access.byte_count + simt_.line_bytes / 2;
    log_.traffic.push_back({.offset = access.get_begin_address() - allocation->get_address(),
                            .stride = static_cast<int64_t>(stride),
                            .burst_bytes = static_cast<uint32_t>(is_dense ? extent : access.byte_count),
                            .burst_count = is_dense ? 1 : count,
                            .allocation_index = allocation->get_index(),
                            .is_write = access.is_write(),
                            .bypass_l2 = false,
                            .atomic_cycles = static_cast<float>(atomic_cycles)});
}

void SimtModel::finish_function(const Instruction& instruction, TimingStep& step) {
    const double start_cycles = simt_.start_cycles + (std::exchange(has_started_, true) ? 0 : simt_.first_start_cycles);
    step.cycles = static_cast<float>(start_cycles + std::exchange(cycles_, 0));
    step.index = log_.traffic.size();

    const std::vector<Access>& accesses = instruction.footprint->accesses;
    const auto get_access_bytes = [](const Access& access) {
        return static_cast<double>(access.byte_count * access.count);
    };
    std::map<const SourceLocation*, double> updated_bytes;
    for (const Access& access : accesses) {
        if (access.space == MemorySpace::GM && access.mode == AccessMode::Atomic)
            updated_bytes[access.site] += get_access_bytes(access);
    }
    for (const Access& access : accesses) {
        if (access.space != MemorySpace::GM || (access.sharing & SharingFlags::kExtentOnly) != 0) continue;
        add_traffic(access, access.mode != AccessMode::Atomic
                                ? 0
                                : atomic_cycles_[access.site] * get_access_bytes(access) / updated_bytes[access.site]);
    }
    for (const Access& access : std::exchange(scattered_loads_, {})) add_traffic(access, 0);
    atomic_cycles_.clear();
    step.count = log_.traffic.size() - step.index;
    if (step.count > 0) step.kind = TimingStep::kCopy;
}

}  // namespace davsim::timing
