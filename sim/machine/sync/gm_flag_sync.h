// Cross-core waiting through GM flags: in the kernel's own polling loop, or in an API call that is such a loop.
#pragma once

#include <array>
#include <vector>

#include "sim/machine/observer.h"

namespace davsim::machine {

class CoreContext;
class InstructionIssuer;
class ScalarUnit;
class TimeSlicer;

class GmFlagSync {
public:
    GmFlagSync(CoreContext& core, InstructionIssuer& issuer, ScalarUnit& scalar_unit, TimeSlicer& time_slicer)
        : core_(core), issuer_(issuer), scalar_unit_(scalar_unit), time_slicer_(time_slicer) {}

    int32_t read_flag(uint64_t address);
    /// Stores `value` at `address`. If `is_add` is set, adds it instead, and the new value also releases the clocks of
    /// the earlier values.
    void release_flag(uint64_t address, int32_t value, bool is_add);
    void acquire_flag(GmFlagValue flag);
    /// Blocks the scalar unit until one of the `byte_count` bytes at `address` changes.
    void wait_for_change(uint64_t address, uint32_t byte_count);
    bool is_waiting() const { return !watched_snapshot_.empty(); }
    bool has_changed() const {
        return !std::equal(watched_snapshot_.begin(), watched_snapshot_.end(), watched_address_);
    }

    /// Must be called before the kernel's own GM accesses. A core that repeatedly reads one address yields to the other
    /// cores.
    void record_kernel_read(uint64_t address) {
        RepeatedRead& entry = repeated_reads_[address * 0x9e3779b97f4a7c15ULL >> 58U];
        const bool is_reread = entry.address == address && entry.write_count == write_count_;
        entry = {address, write_count_, is_reread ? entry.count + 1 : 0};
        if (is_reread && entry.count % kRereadsPerTimeSlice == 0 && entry.count <= kMaxRereadCount) yield_time_slice();
    }
    void record_kernel_write() { ++write_count_; }

private:
    static constexpr uint32_t kRereadsPerTimeSlice = 16;
    /// Above this count the reads are unlikely to be a wait, so the normal time slice applies.
    static constexpr uint32_t kMaxRereadCount = 256 * kRereadsPerTimeSlice;

    uint8_t* translate_address(uint64_t address, uint32_t byte_count, bool is_write);
    void yield_time_slice();

    CoreContext& core_;
    InstructionIssuer& issuer_;
    ScalarUnit& scalar_unit_;
    TimeSlicer& time_slicer_;
    std::vector<uint8_t> watched_snapshot_;
    const uint8_t* watched_address_ = nullptr;
    struct RepeatedRead {
        uint64_t address;
        uint32_t write_count;
        uint32_t count;
    };
    std::array<RepeatedRead, 64> repeated_reads_{};
    uint32_t write_count_ = 0;
};

}  // namespace davsim::machine
