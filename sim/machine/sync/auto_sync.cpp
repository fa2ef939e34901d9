#include "sim/machine/sync/auto_sync.h"

#include "sim/machine/core/core_context.h"
#include "sim/machine/core/instruction_issuer.h"
#include "sim/machine/sync/synchronizer.h"

namespace davsim::machine {

void AutoSync::record_access(Pipe pipe, MemorySpace space, uint64_t address, bool is_write) {
    if (!core_.get_launch().auto_sync) return;
    const Allocation* allocation = space == MemorySpace::GM ? core_.find_nearest_allocation(address) : nullptr;
    if (space == MemorySpace::GM && allocation == nullptr) return;
    auto& table = space == MemorySpace::GM ? allocations_ : buffers_;
    const uint32_t index = space == MemorySpace::GM ? allocation->get_index() : get_ub_buffer_id(address);
    if (index >= table.size()) table.resize(index + 1);

    LastUse& use = table[index];
    for (const Pipe other : get_pipes(core_.get_kind())) {
        if ((pipe == Pipe::S) == (other == Pipe::S)) continue;
        if (std::max(use.write[other], is_write ? use.read[other] : 0) > sync_.get_last_ordered_seq(other, pipe))
            sync_.sync_pipes(other, pipe);
    }
    (is_write ? use.write : use.read)[pipe] = issuer_.get_issued_count() + 1;
}

}  // namespace davsim::machine
