// The memory that an instruction reads and writes. Checkers need no other information about it.
#pragma once

#include <memory>
#include <vector>

#include "davsim/abi.h"
#include "isa/byte_map.h"
#include "isa/pipe_traits.h"

namespace davsim {

enum class AccessMode : uint8_t { Read, Write, Atomic };
constexpr AccessMode get_access_mode(uint32_t kind) {
    if ((kind & kAtomic) != 0) return AccessMode::Atomic;
    return (kind & kWrites) != 0 ? AccessMode::Write : AccessMode::Read;
}

/// Flags that describe the role of a SIMT access in synchronization through memory.
struct SharingFlags {
    static constexpr uint8_t kByThreads = 1;
    static constexpr uint8_t kSignals = 2;  ///< atomic, volatile, or an uncached load
    static constexpr uint8_t kAfterAcquire = 4;
    static constexpr uint8_t kAfterRelease = 8;
    static constexpr uint8_t kBeforeRelease = 16;
    static constexpr uint8_t kExtentOnly = 32;  ///< only the bounds are known; some bytes within them were read
};

/// `count` runs of `byte_count` bytes, `stride` apart. A UB address carries its buffer ID (see `make_ub_pointer`).
struct Access {
    MemorySpace space;
    AccessMode mode;
    uint32_t count = 1;
    uint64_t address;
    uint64_t byte_count;
    int64_t stride = 0;
    const SourceLocation* site = nullptr;  ///< null if it equals the instruction's location
    /// If set, the start address of each run, in ascending order from `address`. Valid until the launch ends.
    const uint64_t* addresses = nullptr;
    uint8_t sharing = 0;
    /// If set, the access is a single run in UB, of which only these bytes are accessed.
    const ByteMap* pattern = nullptr;

    /// Splits this access into accesses without a `pattern`, and calls `visit(access)` for each.
    template <typename Visit>
    void for_each_unpatterned_access(Visit visit) const {
        if (pattern == nullptr) return visit(*this);
        pattern->for_each_run([&](uint64_t begin, uint64_t end) {
            Access part = *this;
            part.address += begin - get_ub_offset(address);
            part.byte_count = end - begin;
            part.pattern = nullptr;
            visit(part);
        });
    }
    bool is_write() const { return mode != AccessMode::Read; }
    uint64_t get_run_address(uint32_t index) const {
        return addresses != nullptr ? addresses[index] : address + index * stride;
    }
    uint64_t get_begin_address() const { return stride < 0 ? get_run_address(count - 1) : address; }
    uint64_t get_end_address() const { return (stride < 0 ? address : get_run_address(count - 1)) + byte_count; }
};

/// An address that violates the instruction's alignment requirement.
struct Misalignment {
    const SourceLocation* site;
    MemorySpace space;
    uint64_t address;
    uint32_t alignment;
};

struct Footprint {
    std::vector<Access> accesses;
    std::vector<Misalignment> misalignments;
    std::vector<std::shared_ptr<const ByteMap>> patterns;

    void clear() {
        patterns.clear();
        accesses.clear();
        misalignments.clear();
    }
    /// Records `address` if it is not a multiple of `alignment`. Only the first such address of each `site` is kept.
    void require_alignment(const SourceLocation* site, MemorySpace space, uint64_t address, uint32_t alignment) {
        if ((address & (alignment - 1)) != 0) add_misalignment({site, space, address, alignment});
    }

private:
    void add_misalignment(Misalignment misalignment);
};

}  // namespace davsim
