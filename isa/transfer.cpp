#include "isa/transfer.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "isa/lanes/lanes.h"

namespace davsim {
namespace {

/// Calls `visit(source, destination)` with the start of each run of the innermost loop.
template <typename Visit>
void for_each_row(const Transfer& transfer, Visit visit) {
    std::array<uint32_t, Transfer::kMaxLoopCount> indices{};
    uint64_t src = transfer.src;
    uint64_t dst = transfer.dst;
    for (uint32_t level = 1; level < Transfer::kMaxLoopCount;) {
        visit(src, dst);
        for (level = 1; level < Transfer::kMaxLoopCount; ++level) {
            const Transfer::Loop& loop = transfer.loops[level];
            const int64_t step = ++indices[level] < loop.count ? 1 : 1 - int64_t{std::exchange(indices[level], 0)};
            src += step * loop.src_stride;
            dst += step * loop.dst_stride;
            if (step == 1) break;
        }
    }
}

/// Returns the number of padding bytes after a burst's data, up to the end of its last block.
uint32_t compute_tail_bytes(const Transfer& transfer, bool is_last) {
    if (transfer.fill == Transfer::kExact || transfer.nddma || (transfer.compact && !is_last)) return 0;
    const uint64_t used_bytes = transfer.compact ? uint64_t{transfer.burst_bytes} * transfer.loops[0].count
                                                 : transfer.left_pad + transfer.burst_bytes + transfer.right_pad;
    return transfer.right_pad + static_cast<uint32_t>(-used_bytes % kBlockBytes);
}

/// The inlinable form of `for_each_burst`. An indexed copy skips each burst whose offset is negative.
template <typename Visit>
void visit_bursts(const Transfer& transfer, Visit visit) {
    const Transfer::Loop& inner = transfer.loops[0];
    for_each_row(transfer, [&](uint64_t src, uint64_t dst) {
        for (uint32_t i = 0; i < inner.count; ++i, src += inner.src_stride, dst += inner.dst_stride) {
            const uint32_t tail = compute_tail_bytes(transfer, i + 1 == inner.count);
            const int64_t offset = transfer.offsets == nullptr ? 0 : transfer.offsets[i];
            if (offset < 0) continue;
            if (transfer.is_scatter) visit(src, dst + offset, tail);
            else visit(src + offset, dst, tail);
        }
    });
}

Access make_strided_access(MemorySpace space, AccessMode mode, uint64_t address, uint64_t byte_count, uint32_t count,
                           int64_t stride) {
    if (count == 1 || (stride >= 0 && static_cast<uint64_t>(stride) <= byte_count))
        return {space, mode, 1, address, (count - 1) * stride + byte_count};
    return {space, mode, count, address, byte_count, stride};
}

/// Adds the source or destination accesses, as `stride` selects, of a copy whose loops may be in any order, such as a
/// transpose. They usually merge into one range.
void add_nddma_accesses(const Transfer& transfer, int64_t Transfer::Loop::* stride, Access access,
                        Footprint& footprint) {
    Transfer box{};
    std::ranges::transform(transfer.loops, box.loops,
                           [&](const auto& loop) { return Transfer::Loop{loop.count, loop.*stride}; });
    std::ranges::sort(box.loops, {}, &Transfer::Loop::src_stride);
    for (Transfer::Loop& loop : box.loops) {
        if (static_cast<uint64_t>(loop.src_stride) <= access.byte_count)
            access.byte_count += (std::exchange(loop.count, 1) - 1) * loop.src_stride;
    }
    std::ranges::sort(box.loops, std::greater{}, &Transfer::Loop::count);
    box.src = access.address;
    for_each_row(box, [&](uint64_t row, uint64_t /*unused*/) {
        footprint.accesses.push_back(make_strided_access(access.space, access.mode, row, access.byte_count,
                                                         box.loops[0].count, box.loops[0].src_stride));
    });
}

/// Bursts that are adjacent in the source or in the destination are merged into one range.
void add_indexed_accesses(const Transfer& transfer, CopyRoute route, AccessMode mode, Footprint& footprint) {
    std::vector<Access>& accesses = footprint.accesses;
    accesses = {{MemorySpace::UB, AccessMode::Read, 1, transfer.offset_list,
                 uint64_t{transfer.offset_bytes} * transfer.loops[0].count}};
    footprint.require_alignment(nullptr, MemorySpace::UB, transfer.offset_list, transfer.offset_bytes);
    footprint.require_alignment(nullptr, MemorySpace::UB, transfer.is_scatter ? transfer.src : transfer.dst,
                                get_element_size(transfer.type));
    if (transfer.offsets == nullptr) return;
    const auto add_access = [&](MemorySpace space, AccessMode access_mode, uint64_t address, uint64_t byte_count) {
        if (accesses.size() > 1 && accesses.back().mode == access_mode && accesses.back().get_end_address() == address)
            accesses.back().byte_count += byte_count;
        else accesses.push_back({space, access_mode, 1, address, byte_count});
    };
    visit_bursts(transfer, [&](uint64_t src, uint64_t /*dst*/, uint32_t /*tail*/) {
        add_access(route.source, AccessMode::Read, src, transfer.burst_bytes);
    });
    visit_bursts(transfer, [&](uint64_t /*src*/, uint64_t dst, uint32_t tail) {
        add_access(route.destination, mode, dst, transfer.burst_bytes + tail);
    });
}

void fill_padding(uint8_t* dst, uint32_t byte_count, const Transfer& transfer, const uint8_t* first_element) {
    static constexpr uint64_t kArbitrary = 0xdeadbeefdeadbeef;
    const void* value = transfer.fill == Transfer::kArbitrary ? &kArbitrary : &transfer.pad_value;
    if (transfer.fill == Transfer::kFirstElement) value = first_element;
    const uint32_t width = get_element_size(transfer.type);
    uint64_t element = 0;
    std::memcpy(&element, value, width);
    alignas(64) uint8_t pattern[kVectorBytes];
    get_lane_table().fill_register(pattern, width, element);
    for (uint32_t offset = 0; offset < byte_count; offset += kVectorBytes)
        std::memcpy(dst + offset, pattern, std::min(byte_count - offset, kVectorBytes));
}

void apply_atomic(uint8_t* dst, const uint8_t* src, const Transfer& transfer) {
    const Opcode extreme = transfer.atomic == Atomic::Max ? Opcode::Max : Opcode::Min;
    const LaneFunction function =
        get_lane_table().get_function(transfer.atomic == Atomic::Add ? Opcode::Add : extreme, transfer.type);
    alignas(64) uint8_t old[kVectorBytes] = {};
    alignas(64) uint8_t operand[kVectorBytes] = {};
    for (uint32_t offset = 0; offset < transfer.burst_bytes; offset += kVectorBytes) {
        const uint32_t byte_count = std::min(transfer.burst_bytes - offset, kVectorBytes);
        std::memcpy(old, dst + offset, byte_count);
        std::memcpy(operand, src + offset, byte_count);
        function(old, old, operand, operand);
        if (transfer.saturates) {
            get_lane_table().convert_elements(old, old, kVectorBytes / get_element_size(transfer.type),
                                              {.from = transfer.type, .to = transfer.type, .saturate = true});
        }
        std::memcpy(dst + offset, old, byte_count);
    }
}

/// Copies the in-bounds prefix of a burst that overruns memory. Otherwise one error would cause many false findings.
void copy_in_bounds_prefix(Transfer transfer, CopyRoute route, uint64_t src, uint64_t dst, const MemoryMap& map) {
    const auto is_in_bounds = [&](uint32_t byte_count) {
        return map(route.source, AccessMode::Read, src, byte_count) != nullptr &&
               map(route.destination, AccessMode::Read, dst, byte_count) != nullptr;
    };
    uint32_t byte_count = 0;
    for (uint32_t step = std::bit_floor(transfer.burst_bytes); step > 0; step /= 2) {
        if (byte_count + step <= transfer.burst_bytes && is_in_bounds(byte_count + step)) byte_count += step;
    }
    if (byte_count == 0) return;
    const uint8_t* const from = map(route.source, AccessMode::Read, src, byte_count);
    uint8_t* const to = map(route.destination, AccessMode::Write, dst, byte_count);
    transfer.burst_bytes = byte_count;
    if (transfer.atomic == Atomic::None) std::memmove(to, from, byte_count);
    else apply_atomic(to, from, transfer);
}

void copy_each_burst(const Transfer& transfer, CopyRoute route, const MemoryMap& map) {
    visit_bursts(transfer, [&](uint64_t src, uint64_t dst, uint32_t tail) {
        const uint32_t byte_count = transfer.left_pad + transfer.burst_bytes + tail;
        uint8_t* const to = map(route.destination, AccessMode::Write, dst, byte_count);
        if (to == nullptr) return copy_in_bounds_prefix(transfer, route, src, dst + transfer.left_pad, map);
        if (transfer.burst_bytes == 0)
            return fill_padding(to, byte_count, transfer, reinterpret_cast<const uint8_t*>(&transfer.pad_value));
        const uint8_t* const from = map(route.source, AccessMode::Read, src, transfer.burst_bytes);
        if (from == nullptr) return copy_in_bounds_prefix(transfer, route, src, dst + transfer.left_pad, map);
        if (transfer.atomic == Atomic::None) std::memmove(to + transfer.left_pad, from, transfer.burst_bytes);
        else apply_atomic(to, from, transfer);
        if (transfer.left_pad > 0) fill_padding(to, transfer.left_pad, transfer, from);
        if (tail > 0) fill_padding(to + transfer.left_pad + transfer.burst_bytes, tail, transfer, from);
    });
}

/// Copies one row with a single address translation, which matters for single-element bursts. Returns false if the row
/// is out of bounds or has a negative stride.
bool copy_row(const Transfer& transfer, CopyRoute route, uint64_t src, uint64_t dst, const MemoryMap& map) {
    const Transfer::Loop loop = transfer.loops[0];
    if (loop.src_stride < 0 || loop.dst_stride < 0) return false;
    const auto compute_extent = [&](int64_t stride) { return (loop.count - 1) * stride + transfer.burst_bytes; };
    const uint8_t* from = map(route.source, AccessMode::Read, src, compute_extent(loop.src_stride));
    uint8_t* to = map(route.destination, AccessMode::Write, dst, compute_extent(loop.dst_stride));
    if (from == nullptr || to == nullptr) return false;
    const auto copy_bursts = [&](auto byte_count) {
        for (uint32_t i = 0; i < loop.count; ++i, from += loop.src_stride, to += loop.dst_stride)
            std::memmove(to, from, byte_count);
    };
    // A copy of constant length compiles to a single move.
    if (transfer.burst_bytes == 4) copy_bursts(std::integral_constant<size_t, 4>{});
    else if (transfer.burst_bytes == 2) copy_bursts(std::integral_constant<size_t, 2>{});
    else copy_bursts(transfer.burst_bytes);
    return true;
}

/// Whether each loop steps over all that the loops with shorter destination strides write.
bool has_nested_destinations(const Transfer& transfer) {
    std::array loops = std::to_array(transfer.loops);
    const auto get_distance = [](const Transfer::Loop& loop) { return std::abs(loop.dst_stride); };
    std::ranges::sort(loops, {}, get_distance);
    int64_t extent = transfer.burst_bytes;
    for (const Transfer::Loop& loop : loops) {
        if (loop.count > 1 && get_distance(loop) < extent) return false;
        extent += (loop.count - 1) * get_distance(loop);
    }
    return true;
}

}  // namespace

uint64_t count_bursts(const Transfer& transfer) {
    uint64_t count = transfer.burst_bytes > 0 || transfer.nddma ? 1 : 0;
    for (const Transfer::Loop& loop : transfer.loops) count *= loop.count;
    return count;
}

void for_each_burst(const Transfer& transfer, const std::function<void(uint64_t, uint64_t, uint32_t)>& visit) {
    visit_bursts(transfer, visit);
}

void read_offsets(Transfer& transfer, UnifiedBuffer ub, std::vector<uint64_t>& offsets) {
    offsets.resize(transfer.loops[0].count);
    for (size_t i = 0; i < offsets.size(); ++i) {
        std::memcpy(&offsets[i], ub.get_host_address(transfer.offset_list + i * transfer.offset_bytes),
                    sizeof(uint64_t));
        if (transfer.offset_bytes == 4) offsets[i] = static_cast<int32_t>(offsets[i]);
    }
    transfer.offsets = reinterpret_cast<const int64_t*>(offsets.data());
}

std::optional<uint64_t> find_destination_overlap(const Transfer& transfer, ConstUnifiedBuffer ub) {
    if (transfer.atomic != Atomic::None || transfer.burst_bytes == 0 || count_bursts(transfer) < 2 ||
        (!transfer.is_scatter && has_nested_destinations(transfer)))
        return std::nullopt;
    // No more bursts than UB has bytes can be disjoint there, so this many are enough to find an overlap.
    std::vector<std::pair<uint64_t, uint64_t>> bursts;
    visit_bursts(transfer, [&](uint64_t src, uint64_t dst, uint32_t /*tail*/) {
        if (bursts.size() <= ub.size) bursts.emplace_back(dst, src);
    });
    std::ranges::sort(bursts);
    for (size_t i = 1; i < bursts.size(); ++i) {
        const auto [earlier_dst, earlier_src] = bursts[i - 1];
        const auto [dst, src] = bursts[i];
        const uint64_t distance = dst - earlier_dst;
        if (distance >= transfer.burst_bytes) continue;
        if (!transfer.is_scatter) return dst;
        if (ub.contains(earlier_src, transfer.burst_bytes) && ub.contains(src, transfer.burst_bytes) &&
            std::memcmp(ub.get_host_address(earlier_src) + distance, ub.get_host_address(src),
                        transfer.burst_bytes - distance) != 0)
            return dst;
    }
    return std::nullopt;
}

void add_footprint(const Transfer& transfer, CopyRoute route, Footprint& footprint) {
    const Transfer::Loop& inner = transfer.loops[0];
    const MemorySpace from = route.source;
    const MemorySpace to = route.destination;
    const AccessMode mode = transfer.atomic == Atomic::None ? AccessMode::Write : AccessMode::Atomic;
    if (transfer.offset_bytes != 0) return add_indexed_accesses(transfer, route, mode, footprint);
    if (transfer.nddma) {
        if (transfer.burst_bytes > 0)
            add_nddma_accesses(transfer, &Transfer::Loop::src_stride,
                               {from, AccessMode::Read, 1, transfer.src, transfer.burst_bytes}, footprint);
        return add_nddma_accesses(transfer, &Transfer::Loop::dst_stride,
                                  {to, mode, 1, transfer.dst, transfer.left_pad + transfer.burst_bytes}, footprint);
    }
    if (from == MemorySpace::UB) footprint.require_alignment(nullptr, from, transfer.src, kBlockBytes);
    footprint.require_alignment(nullptr, to, transfer.dst, to == MemorySpace::UB ? kBlockBytes : 1);
    for_each_row(transfer, [&](uint64_t src, uint64_t dst) {
        footprint.accesses.push_back(
            make_strided_access(from, AccessMode::Read, src, transfer.burst_bytes, inner.count, inner.src_stride));
        const uint64_t written_bytes = transfer.left_pad + transfer.burst_bytes + compute_tail_bytes(transfer, true);
        footprint.accesses.push_back(make_strided_access(to, mode, dst, written_bytes, inner.count, inner.dst_stride));
    });
}

void execute_transfer(const Transfer& transfer, CopyRoute route, const MemoryMap& map) {
    const bool is_plain_copy = transfer.burst_bytes > 0 && transfer.left_pad == 0 &&
                               compute_tail_bytes(transfer, true) == 0 && transfer.atomic == Atomic::None &&
                               transfer.offsets == nullptr;
    if (!is_plain_copy) return copy_each_burst(transfer, route, map);
    for_each_row(transfer, [&](uint64_t src, uint64_t dst) {
        if (copy_row(transfer, route, src, dst, map)) return;
        Transfer row{.dst = dst,
                     .src = src,
                     .burst_bytes = transfer.burst_bytes,
                     .loops = {transfer.loops[0]},
                     .type = transfer.type};
        copy_each_burst(row, route, map);
    });
}

}  // namespace davsim
