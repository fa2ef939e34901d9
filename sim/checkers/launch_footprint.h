// The bytes of GM that a launch accesses, for the check of the order between launches, copies and host code.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "isa/footprint.h"
#include "sim/checkers/result_observer.h"
#include "sim/machine/launch.h"

namespace davsim::checkers {

enum class AccessKind : uint8_t {
    Read,
    PossibleRead,  ///< within the extent of a SIMT gather whose individual addresses were not logged
    Write,
    Atomic,
};

/// A set of byte ranges, which may overlap. Strided ranges are stored unexpanded.
class RangeSet {
public:
    /// Adds `count` ranges of `byte_count` bytes, `stride` bytes apart.
    void add(uint64_t address, uint64_t byte_count, uint64_t count = 1, int64_t stride = 0);
    void add(const Access& access);
    void append(RangeSet other);

    /// Proportional to the memory that the set occupies.
    uint64_t get_entry_count() const { return entry_count_; }

    /// Calls `visit(begin, end)` for each range.
    template <typename Visit>
    void for_each(Visit visit) const {
        for (const StridedRanges& ranges : strided_) {
            for (uint64_t i = 0, begin = ranges.address; i < ranges.count; ++i, begin += ranges.stride)
                visit(begin, begin + ranges.byte_count);
        }
        for (const auto& [byte_count, addresses] : scattered_) {
            for (const uint64_t begin : addresses) visit(begin, begin + byte_count);
        }
    }

private:
    struct StridedRanges {
        uint64_t address;
        uint64_t byte_count;
        uint64_t count;
        int64_t stride;

        bool try_extend(uint64_t next_address, uint64_t next_byte_count);
    };

    std::vector<StridedRanges> strided_;
    std::vector<std::pair<uint64_t, std::vector<uint64_t>>> scattered_;
    uint64_t entry_count_ = 0;
};

/// The key is the base address of an allocation and the kind of access. The ranges hold absolute addresses.
using MemoryFootprint = std::map<std::pair<uint64_t, AccessKind>, RangeSet>;

/// The observer fills `footprint` when the launch concludes.
std::unique_ptr<ResultObserver> create_footprint_collector(const machine::Launch& launch, MemoryFootprint& footprint);

}  // namespace davsim::checkers
