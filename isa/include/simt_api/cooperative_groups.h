// Groups of threads: the block, and any set of the lanes of one warp.
#pragma once

#include "simt_api/asc_simt.h"

namespace cooperative_groups {

class thread_group {
public:
    unsigned long long num_threads() const { return is_block() ? blockDim.get_volume() : __popc(lane_mask_); }
    unsigned long long size() const { return num_threads(); }
    unsigned long long thread_rank() const {
        return is_block() ? davsim::get_thread_rank() : __popc(lane_mask_ & lanemask_lt());
    }
    unsigned long long meta_group_rank() const { return rank_; }
    unsigned long long meta_group_size() const { return group_count_; }
    void sync() const { is_block() ? asc_syncthreads() : asc_threadfence_block(); }

    template <typename T>
    T shfl(T var, int src_rank) const {
        return asc_shfl(var, get_lane(src_rank % size()));
    }
    template <typename T>
    T shfl_up(T var, unsigned delta) const {
        return shfl(var, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    template <typename T>
    T shfl_down(T var, unsigned delta) const {
        return shfl(var, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
    }
    template <typename T>
    T shfl_xor(T var, unsigned lane_mask) const {
        return shfl(var, thread_rank() ^ lane_mask);
    }
    unsigned ballot(int predicate) const {
        const unsigned votes = asc_ballot(predicate);
        unsigned votes_by_rank = 0;
        for (unsigned rank = 0; rank < size(); ++rank) votes_by_rank |= (votes >> get_lane(rank) & 1U) << rank;
        return votes_by_rank;
    }
    int any(int predicate) const { return ballot(predicate) != 0; }
    int all(int predicate) const { return ballot(!predicate) == 0; }

    /// These members are public only for the free functions below, which kernels call instead.
    explicit thread_group(unsigned member_mask = 0, unsigned rank = 0, unsigned group_count = 1)
        : lane_mask_(member_mask), rank_(rank), group_count_(group_count) {}
    thread_group make_tile(unsigned width) const {
        if (width == 0 || width > warpSize) davsim_abort_unsupported("a tile of threads that spans warps");
        const unsigned rank = thread_rank() / width;
        unsigned member_mask = 0;
        for (unsigned member_rank = rank * width; member_rank < min((rank + 1) * width, size()); ++member_rank)
            member_mask |= 1U << get_lane(member_rank);
        return thread_group(member_mask, rank, (size() + width - 1) / width);
    }
    thread_group partition_by_predicate(bool predicate) const {
        const unsigned votes = asc_ballot(predicate);
        return thread_group(lane_mask_ & (predicate ? votes : ~votes), predicate, 2);
    }

private:
    bool is_block() const { return lane_mask_ == 0; }
    unsigned get_lane(unsigned rank) const {
        if (is_block()) return rank % warpSize;
        unsigned remaining_mask = lane_mask_;
        while (rank-- > 0) remaining_mask &= remaining_mask - 1;
        return __ffs(remaining_mask) - 1;
    }

    unsigned lane_mask_;
    unsigned rank_;
    unsigned group_count_;
};

using coalesced_group = thread_group;

struct thread_block : thread_group {
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};

template <unsigned Size, typename ParentT = void>
struct thread_block_tile : thread_group {
    thread_block_tile(const thread_group& tile) : thread_group(tile) {}
    static constexpr unsigned long long num_threads() { return Size; }
    static constexpr unsigned long long size() { return Size; }
};

inline thread_block this_thread_block() { return {thread_group()}; }
inline coalesced_group coalesced_threads() { return coalesced_group(asc_activemask()); }
inline coalesced_group binary_partition(const thread_group& g, bool pred) { return g.partition_by_predicate(pred); }
inline thread_group tiled_partition(const thread_group& parent, unsigned tilesz) { return parent.make_tile(tilesz); }
template <unsigned Size, typename ParentT>
thread_block_tile<Size, ParentT> tiled_partition(const ParentT& g) {
    return g.make_tile(Size);
}

}  // namespace cooperative_groups
