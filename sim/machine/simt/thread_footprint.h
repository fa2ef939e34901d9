// The memory that one stream of a SIMT function has accessed, over all threads and all phases.
#pragma once

#include "isa/range_collector.h"
#include "isa/thread_access.h"

namespace davsim::machine {

class Allocation;

class ThreadFootprint {
public:
    void add_stream(const ThreadStream& stream);
    /// `allocation` is null for UB.
    void flush_to_footprint(Footprint& footprint, const ThreadStream& stream, Allocation* allocation);

    uint8_t sharing = 0;

private:
    void add_gm_access(Access access, uint64_t element_bytes);
    void sort_elements();

    RangeCollector ub_ranges_;
    std::vector<Access> patterns_;
    std::vector<uint64_t> element_addresses_;
    size_t sorted_count_ = 0;
};

/// Sorts `words`. For large inputs it is several times faster than std::sort.
void sort_words(std::vector<uint64_t>& words);

}  // namespace davsim::machine
