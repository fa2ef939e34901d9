// Saves a copy of a run's outputs, so that no re-run can change them, even an interrupted one.
#pragma once

#include <algorithm>

#include "sim/machine/memory/global_memory.h"

namespace davsim::analysis {

/// Copies the GM pages that the current launch has written. The destructor makes them the launch's only writes again.
class OutputSnapshot {
public:
    explicit OutputSnapshot(machine::GlobalMemory& memory) : memory_(memory) {
        for (machine::Allocation* allocation : memory.get_written_allocations()) {
            for (const std::span<uint8_t> page : allocation->get_written_pages())
                pages_.push_back(
                    {allocation, static_cast<uint64_t>(page.data() - allocation->data()), {page.begin(), page.end()}});
        }
    }
    ~OutputSnapshot() {
        memory_.roll_back();
        for (const auto& [allocation, offset, data] : pages_) {
            allocation->record_kernel_write(offset, data.size());
            std::ranges::copy(data, allocation->data() + offset);
        }
    }
    OutputSnapshot(const OutputSnapshot&) = delete;
    OutputSnapshot& operator=(const OutputSnapshot&) = delete;

private:
    struct PageCopy {
        machine::Allocation* allocation;
        uint64_t offset;
        std::vector<uint8_t> data;
    };

    machine::GlobalMemory& memory_;
    std::vector<PageCopy> pages_;
};

}  // namespace davsim::analysis
