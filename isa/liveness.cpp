#include "isa/liveness.h"

#include <optional>

#include "isa/constant_masks.h"
#include "isa/lanes/shuffle_source.h"
#include "isa/range_collector.h"

namespace davsim {
namespace {

/// Returns the bytes of each source from which the `live_bytes` of a shuffle's result are copied.
std::array<ByteSet, 2> compute_shuffle_sources(Shuffle kind, uint32_t width, const ByteSet& live_bytes) {
    if (kind == Shuffle::Copy) return {live_bytes, {}};
    // Loops repeat the same query, so the last result is cached.
    struct CacheEntry {
        ByteSet live_bytes;
        std::array<ByteSet, 2> sources;
    };
    thread_local CacheEntry cache[kShuffleCount][4];
    CacheEntry& entry = cache[static_cast<size_t>(kind)][std::countr_zero(width)];
    if (entry.live_bytes != live_bytes) {
        entry = {live_bytes, {}};
        for (uint32_t offset = live_bytes.find_next(0); offset < kVectorBytes;
             offset = live_bytes.find_next(offset + 1)) {
            if (const int source = get_shuffle_source(kind, width, offset); source >= 0)
                entry.sources[source / kVectorBytes].set(source % kVectorBytes);
        }
    }
    return entry.sources;
}

/// `make_visitor(op, mode)` returns the callback that receives the address and byte count of each access of `op`. An
/// optional third argument lists offsets from that address, with one access at each.
template <typename VisitorFactory>
class Liveness {
public:
    Liveness(std::span<const RegisterOp> ops, const Trace* trace, VisitorFactory make_visitor)
        : trace_(trace == nullptr ? nullptr : trace->data() + trace->size()), make_visitor_(make_visitor) {
        RegisterId last = kFirstAllocated;
        for (const RegisterOp& op : ops) last = std::max({last, op.dst, op.a, op.b, op.mask});
        live_.resize(last - kFirstWritable + 1);
        mark_live(kCompareRegister, ByteSet::make_prefix(16));
        for (size_t i = ops.size(); i-- > 0;) propagate_liveness(ops[i]);
    }

private:
    void propagate_liveness(const RegisterOp& op) {
        const uint8_t* indices =
            op.has_indices() ? reinterpret_cast<const uint8_t*>(trace_ -= kVectorBytes / 8) : nullptr;
        const std::optional<ByteSet> known_mask = read_mask(op);
        const ByteSet mask = known_mask.value_or(ByteSet::make_full());
        const ByteSet live_bytes =
            op.dst < kFirstWritable ? ByteSet{} : std::exchange(live_[op.dst - kFirstWritable], {});
        const uint32_t width = op.get_width();
        const ByteSet selected = mask.expand_selected_lanes(width);
        const ByteSet unselected = known_mask ? ~selected : ByteSet::make_full();
        const ByteSet lanes = live_bytes.expand_to_lanes(width);
        if (op.has_flag(Operation::kMerging) && !op.has_flag(Operation::kNewDestination))
            mark_live(op.dst, live_bytes & unselected);

        switch (op.get_dataflow_kind()) {
            case DataflowKind::Accumulate:
                if (!op.has_flag(Operation::kNewDestination)) mark_live(op.dst, lanes & selected);
                [[fallthrough]];
            case DataflowKind::Lanewise:
            case DataflowKind::Compare:
                mark_live(op.a, lanes & selected);
                mark_live(op.b, lanes & selected);
                return mark_live(op.mask, lanes);
            case DataflowKind::Select:
                mark_live(op.a, live_bytes & selected);
                mark_live(op.b, live_bytes & unselected);
                return mark_live(op.mask, lanes);
            case DataflowKind::Cast: return propagate_cast(op, live_bytes, mask);
            case DataflowKind::Shuffle:
                mark_shuffle_sources_live(op, live_bytes & selected);
                return mark_live(op.mask, lanes);
            case DataflowKind::Reduce: {
                const uint32_t group = get_group_bytes(static_cast<Group>(op.variant), width);
                const bool is_whole_register = group == kVectorBytes && live_bytes.any();
                const ByteSet inputs =
                    is_whole_register ? ByteSet::make_full() : rescale_bytes(live_bytes, width, group);
                mark_live(op.a, inputs & selected);
                return mark_live(op.mask, inputs);
            }
            case DataflowKind::Count:
                if (live_bytes.any()) mark_live(op.a, selected);
                return mark_live(op.mask, ByteSet::make_full());
            case DataflowKind::Permute:
                for_each_move(op, mask, indices, [&](uint32_t to, uint32_t from) {
                    if (lanes.test(to)) mark_live(op.a, ByteSet::make_range(from, width));
                });
                mark_live(op.b, lanes);
                return mark_live(op.mask, ByteSet::make_full());
            case DataflowKind::MaskOfBits:
                return rescale_bytes(live_bytes, 8 * width, 1).for_each_run([&](uint32_t offset, uint32_t byte_count) {
                    mark_live(op.a, ByteSet::make_range(op.detail + offset, byte_count));
                });
            case DataflowKind::BitsOfMask: return mark_live(op.a, rescale_bytes(live_bytes, 1, 8 * width));
            case DataflowKind::Load: {
                const auto sources = compute_shuffle_sources(op.get_shuffle(), width, live_bytes);
                report_use(op, AccessMode::Read, op.operand, sources[0]);
                return report_use(op, AccessMode::Read, op.operand + kVectorBytes, sources[1]);
            }
            case DataflowKind::Store: {
                const uint32_t ratio = get_store_ratio(op.get_shuffle());
                const ByteSet written = ratio == 1 ? selected : rescale_bytes(selected, ratio, 1);
                report_use(op, AccessMode::Write, op.operand, written);
                mark_shuffle_sources_live(op, written);
                return mark_live(op.mask, ByteSet::make_full());
            }
            case DataflowKind::Gather:
                return propagate_gather_scatter(op, AccessMode::Read, compute_moved_bytes(op, mask) & lanes, indices);
            case DataflowKind::Scatter:
                mark_live(op.a, compute_moved_bytes(op, mask));
                return propagate_gather_scatter(op, AccessMode::Write, compute_moved_bytes(op, mask), indices);
            case DataflowKind::ScalarAccess:
                return make_visitor_(op, op.code == Opcode::ScalarStore ? AccessMode::Write : AccessMode::Read)(
                    op.operand, op.detail);
            case DataflowKind::MaskOfScalars:
            case DataflowKind::Barrier: return;
        }
    }

    std::optional<ByteSet> read_mask(const RegisterOp& op) {
        if (op.mask < kFirstWritable) return get_constant_masks().bits[op.mask];
        if (trace_ == nullptr) return std::nullopt;
        trace_ -= 4;
        return ByteSet{{trace_[0], trace_[1], trace_[2], trace_[3]}};
    }

    void mark_live(RegisterId id, const ByteSet& bytes) {
        if (id >= kFirstWritable) live_[id - kFirstWritable] |= bytes;
    }

    void mark_shuffle_sources_live(const RegisterOp& op, const ByteSet& live_bytes) {
        const auto sources = compute_shuffle_sources(op.get_shuffle(), op.get_width(), live_bytes);
        mark_live(op.a, sources[0]);
        mark_live(op.b, sources[1]);
    }

    void report_use(const RegisterOp& op, AccessMode mode, uint64_t address, const ByteSet& bytes) const {
        if (!bytes.any()) return;
        const auto visit = make_visitor_(op, mode);
        bytes.for_each_run([&](uint32_t offset, uint32_t count) { visit(address + offset, count); });
    }

    void propagate_cast(const RegisterOp& op, const ByteSet& live_bytes, const ByteSet& mask) {
        const CastLanes lanes = compute_cast_lanes(op);
        if (op.get_cast_layout() == kDenseLayout)
            return mark_live(op.a, rescale_bytes(live_bytes, lanes.to, lanes.from));
        const ByteSet touched = live_bytes.expand_to_lanes(lanes.wide_width);
        mark_live(op.a, touched & mask.expand_selected_lanes(lanes.wide_width, lanes.mask_offset) & lanes.sources);
        mark_live(op.mask, touched);
    }

    void propagate_gather_scatter(const RegisterOp& op, AccessMode mode, const ByteSet& moved, const uint8_t* indices) {
        const auto visit = make_visitor_(op, mode);
        if (is_element_gather_scatter(op)) {
            visit(op.operand, op.detail >> 8U, LaneOffsets(op, indices).filter_lanes(moved, op.get_width()));
        } else {
            for_each_segment(op, moved, indices, [&](uint32_t /*at*/, uint32_t byte_count, uint64_t address) {
                visit(address, byte_count);
            });
        }
        mark_live(op.mask, ByteSet::make_full());
        if (op.has_indices()) mark_live(op.b, get_index_bytes(op, moved));
    }

    std::vector<ByteSet> live_;
    const uint64_t* trace_;
    VisitorFactory make_visitor_;
};

constexpr std::array kNoOffset = {0};

uint32_t get_required_alignment(const RegisterOp& op) {
    if (op.get_dataflow_kind() == DataflowKind::ScalarAccess) return 1;
    // The Ascend C API reference requires block alignment, but the vendor's own tensor calls pass any element as the
    // base.
    if (op.code == Opcode::Gather || op.code == Opcode::Scatter) return op.detail >> 8U;
    if (op.has_flag(Operation::kUnaligned)) return op.get_width();
    if (op.code == Opcode::Load && op.get_shuffle() == Shuffle::First) return op.get_width();
    if (op.code == Opcode::Load && op.get_shuffle() == Shuffle::ElementToBlock)
        return std::min(8 * op.get_width(), kBlockBytes);
    return kBlockBytes;
}

}  // namespace

TraceEntry read_trace(const RegisterOp& op, const uint64_t*& cursor) {
    TraceEntry traced;
    if (op.mask < kFirstWritable) traced.mask = get_constant_masks().bits[op.mask];
    else std::copy_n(std::exchange(cursor, cursor + 4), 4, traced.mask.words.begin());
    if (op.has_indices())
        traced.indices = reinterpret_cast<const uint8_t*>(std::exchange(cursor, cursor + kVectorBytes / 8));
    return traced;
}

ByteSet rescale_bytes(const ByteSet& bytes, uint32_t from, uint32_t to) {
    ByteSet result;
    bytes.for_each_run([&](uint32_t begin, uint32_t count) {
        const uint32_t first = begin / from;
        result |= ByteSet::make_range(first * to, ((begin + count + from - 1) / from - first) * to);
    });
    return result;
}

ByteSet get_index_bytes(const RegisterOp& op, const ByteSet& moved) {
    if (op.code == Opcode::GatherBlocks) return rescale_bytes(moved, kBlockBytes, 4);
    return op.get_width() == op.variant ? moved.expand_to_lanes(op.variant)
                                        : rescale_bytes(moved, op.get_width(), op.variant);
}

uint32_t compute_load_extent(const RegisterOp& op) {
    int last = 0;
    for (uint32_t offset = 0; offset < kVectorBytes; ++offset)
        last = std::max(last, get_shuffle_source(op.get_shuffle(), op.get_width(), offset));
    return last + 1;
}

CastLanes compute_cast_lanes(const RegisterOp& op) {
    const uint32_t from = get_element_size(op.get_cast_source_type());
    const uint32_t to = op.get_width();
    const uint32_t wide_width = std::max(from, to);
    const auto get_offset = [&](uint32_t width) {
        return width < wide_width && op.get_cast_layout() != kDenseLayout ? op.get_cast_layout() * width : 0;
    };
    const auto make_element_set = [&](uint32_t width) {
        ByteSet set;
        set.words.fill(~0ULL / ((1ULL << wide_width) - 1) * ((1ULL << width) - 1) << get_offset(width));
        return set;
    };
    return {from, to, wide_width, get_offset(from), make_element_set(from), make_element_set(to)};
}

bool needs_trace(std::span<const RegisterOp> ops) {
    return std::ranges::any_of(ops, [](const RegisterOp& op) {
        return op.has_indices() ||
               (op.mask >= kFirstWritable &&
                (accesses_memory(op.get_dataflow_kind()) || op.get_dataflow_kind() == DataflowKind::Reduce ||
                 op.get_dataflow_kind() == DataflowKind::Count || op.get_dataflow_kind() == DataflowKind::Permute));
    });
}

void for_each_use(std::span<const RegisterOp> ops, const Trace* trace, const UseVisitor& visit) {
    const Liveness liveness(ops, trace, [&](const RegisterOp& op, AccessMode mode) {
        return
            [&visit, &op, mode](uint64_t address, uint32_t byte_count, std::span<const int32_t> offsets = kNoOffset) {
                for (const int32_t offset : offsets) visit(op, mode, address + offset, byte_count);
            };
    });
}

Footprint compute_footprint(std::span<const RegisterOp> ops, const Trace* trace) {
    Footprint footprint;
    for (const RegisterOp& op : ops) {
        // A store with an empty mask accesses no memory, so it cannot trap (assumed).
        const bool is_masked_off = get_constant_masks().get_leading_bytes(op.mask, op.get_width()) == 0;
        if (accesses_memory(op.get_dataflow_kind()) && !is_masked_off)
            footprint.require_alignment(op.site, MemorySpace::UB, op.operand, get_required_alignment(op));
    }
    thread_local RangeCollector ranges;
    const Liveness liveness(ops, trace, [&](const RegisterOp& op, AccessMode mode) {
        return [&stream = ranges.get_stream(op.site, MemorySpace::UB, mode)](auto... arguments) {
            stream.add(arguments...);
        };
    });
    ranges.flush_to_footprint(footprint);
    // The analysis runs backward. Reversing sorts the source locations by their last use.
    std::ranges::reverse(footprint.accesses);
    return footprint;
}

}  // namespace davsim
