#include "sim/trace/recording.h"

#include <fmt/core.h>

#include <algorithm>

namespace davsim::trace {

std::string RecordedLocation::to_string() const {
    return file.empty() ? "an unknown line" : fmt::format("{}:{}", file, line);
}

std::vector<InstructionRef> Recording::sort_by_start_order() const {
    std::vector<std::pair<uint32_t, InstructionRef>> started;
    for (uint32_t block = 0; block < blocks.size(); ++block) {
        for (uint32_t index = 0; const RecordedInstruction& entry : blocks[block].instructions)
            started.emplace_back(entry.ticks.start, InstructionRef{block, index++});
    }
    std::ranges::sort(started);
    std::vector<InstructionRef> order(started.size());
    std::ranges::transform(started, order.begin(), &std::pair<uint32_t, InstructionRef>::second);
    return order;
}

}  // namespace davsim::trace
