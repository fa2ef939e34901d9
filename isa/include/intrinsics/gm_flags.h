// Cross-core synchronization through flags in GM. On the chip, each call polls with a loop of copies. In davsim the
// flags take the same values, and a waiting core sleeps until one of them changes.
#pragma once

#include "davsim/rules.h"
#include "intrinsics/core/operands.h"

namespace davsim {

inline void wait_for_gm_flag(uint64_t address, int32_t value, bool allow_greater = false) {
    while (allow_greater ? davsim_read_gm_flag(address) < value : davsim_read_gm_flag(address) != value)
        davsim_wait_for_gm_change(address, sizeof value);
    davsim_acquire_gm_flag(address, value);
}

/// The two workspaces of a call. Each flag is at the start of a separate 32-byte block.
class GmFlags {
public:
    GmFlags(const void* gm_workspace, uint64_t ub_workspace) : gm_(get_address(gm_workspace)), ub_(ub_workspace) {}

    /// IBSet stores the `value` 1, and IBWait 0.
    void toggle_flag(bool is_aiv_only, int32_t block, int32_t event, int32_t value) const {
        if (!is_aiv_only) davsim_abort_unsupported("IBSet and IBWait in a kernel that has cube cores");
        if (block < 0 || block >= block_count_) report_rule<rule::kFlagMisuseBlockIndex>(block, block_count_);
        if (event < 0) report_rule<rule::kFlagMisuseNegativeEventId>(event);
        const uint64_t flag_address = get_flag_address(block_count_ * event + block);
        clobber_ub(1, value);
        wait_for_gm_flag(flag_address, 1 - value);
        davsim_release_gm_flag(flag_address, value, false);
    }

    void sync_all(bool is_aiv_only, int32_t used_core_count) const {
        if (!is_aiv_only) davsim_abort_unsupported("SyncAll with the cube cores");
        const int64_t core_count = used_core_count != 0 ? used_core_count : block_count_;
        const uint64_t own_flag_address = get_flag_address(block_);
        davsim_drain_pipes();
        const int32_t generation = davsim_read_gm_flag(own_flag_address) + 1;
        clobber_ub(core_count, generation);
        davsim_release_gm_flag(own_flag_address, generation, false);
        for (int64_t core = 0; core < core_count;) {
            if (davsim_read_gm_flag(get_flag_address(core)) >= generation) {
                ++core;
                continue;
            }
            davsim_wait_for_gm_change(gm_, core_count * kBlockBytes);
            // Any core may zero the whole workspace before its first call, so the first generation stores its flag
            // again.
            if (generation == 1 && davsim_read_gm_flag(own_flag_address) != generation)
                davsim_release_gm_flag(own_flag_address, generation, false);
            core = 0;
        }
        for (int64_t core = 0; core < core_count; ++core) davsim_acquire_gm_flag(get_flag_address(core), generation);
    }

    // These calls serialize the blocks in index order. Each block keeps its sequence number in UB, after the copy of
    // the flags.

    void start_sequence() const {
        clobber_ub(block_count_, 0);
        if (block_ == 0) clear_flags();
        write_sequence_number(1);
    }

    void wait_for_previous_block() const {
        clobber_ub(block_count_, 0);
        const int32_t sequence_number = read_sequence_number();
        for (int64_t block = 0; block < block_count_; ++block)
            wait_for_gm_flag(get_flag_address(block), block < block_ ? sequence_number : 0);
    }

    void notify_next_block() const {
        clobber_ub(block_count_, 0);
        const int32_t sequence_number = read_sequence_number();
        if (block_ + 1 < block_count_) davsim_release_gm_flag(get_flag_address(block_), sequence_number, false);
        else clear_flags();
        write_sequence_number(sequence_number + 1);
    }

private:
    uint64_t get_flag_address(int64_t index) const { return gm_ + index * kBlockBytes; }

    void clear_flags() const {
        for (int64_t block = 0; block < block_count_; ++block)
            davsim_release_gm_flag(get_flag_address(block), 0, false);
    }

    /// Models the side effects that these calls share: they drain the pipes and overwrite `flag_count` blocks of UB.
    void clobber_ub(int64_t flag_count, int32_t value) const {
        TensorCall fill{};
        fill.dst = {ub_, TensorOperand::kTensor, DType::I32};
        fill.a = {get_bits(value), TensorOperand::kScalar, DType::I32};
        fill.extent = {Extent::kCount, 0, {static_cast<uint32_t>(flag_count * kBlockBytes / sizeof value)}};
        davsim_drain_pipes();
        davsim_issue_tensor_call(&fill);
        davsim_drain_pipes();
    }

    int32_t read_sequence_number() const {
        return read_scalar<int32_t>(ub_ + block_count_ * kBlockBytes, kTensorAccessor);
    }
    void write_sequence_number(int32_t value) const {
        write_scalar(ub_ + block_count_ * kBlockBytes, value, kTensorAccessor);
        davsim_drain_pipes();
    }

    uint64_t gm_;
    uint64_t ub_;
    int64_t block_ = davsim_get_registers()->block;
    int64_t block_count_ = davsim_get_registers()->block_count;
};

/// One group of cores waits for another. Each core has one line of the workspace, which holds an arrival counter and a
/// wait counter.
class GmGroupBarrier {
public:
    GmGroupBarrier(bool is_mte3_mode, uint8_t* workspace, uint32_t arriver_count, uint32_t waiter_count)
        : arrivals_address_(reinterpret_cast<uint64_t>(workspace)),
          arriver_count_(arriver_count),
          waiter_count_(waiter_count) {
        if (!is_mte3_mode || arriver_count_ == 0 || waiter_count_ == 0 ||
            get_line_count() > davsim_get_registers()->block_count)
            report_rule<rule::kBadParameterGroupBarrier>(davsim_get_registers()->block_count);
    }

    void arrive(uint32_t index) {
        if (generation_ > 1)
            wait_for_gm_flag(arrivals_address_ + kWaitCounterOffset + index * kLineBytes,
                             (generation_ - 1) * waiter_count_);
        increment_counters(arrivals_address_);
        ++generation_;
        has_arrived_ = true;
    }

    void wait(uint32_t index) {
        wait_for_gm_flag(arrivals_address_ + index * kLineBytes, (generation_ - has_arrived_) * arriver_count_, true);
        increment_counters(arrivals_address_ + kWaitCounterOffset);
        generation_ += !has_arrived_;
        has_arrived_ = false;
    }

    uint64_t get_workspace_bytes() const { return get_line_count() * kLineBytes; }

private:
    static constexpr uint64_t kLineBytes = 512;
    static constexpr uint64_t kWaitCounterOffset = 64;  ///< within a line

    uint32_t get_line_count() const { return arriver_count_ > waiter_count_ ? arriver_count_ : waiter_count_; }
    /// The counters are written on MTE3, after the earlier copies of that pipe.
    void increment_counters(uint64_t first_address) const {
        davsim_sync_pipes(Pipe::MTE3, Pipe::S);
        for (uint32_t line = 0; line < get_line_count(); ++line)
            davsim_release_gm_flag(first_address + line * kLineBytes, 1, true);
    }

    uint64_t arrivals_address_;
    uint32_t arriver_count_;
    uint32_t waiter_count_;
    uint32_t generation_ = 1;
    bool has_arrived_ = false;
};

}  // namespace davsim
