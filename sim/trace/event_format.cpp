#include "sim/trace/event_format.h"

#include <fmt/format.h>

#include "sim/checkers/finding_log.h"

namespace davsim::trace {

std::string format_channel(const RecordedInstruction& entry) {
    const Channel channel = entry.channel;
    if (entry.kind == RecordedInstruction::kArrive || entry.kind == RecordedInstruction::kAwait)
        return fmt::format("cross-core flag {}", channel.id);
    if (entry.kind == RecordedInstruction::kBarrier) return "barrier";
    switch (channel.kind) {
        case Channel::kFlag: return fmt::format("flag {} {}", checkers::format_event_name(channel), channel.id);
        case Channel::kAutoSync: return fmt::format("auto-sync {}", checkers::format_event_name(channel));
        case Channel::kLock: return fmt::format("lock {}", channel.id);
        case Channel::kQueue: return fmt::format("queue lock {}", channel.id);
        default: return "all pipes";
    }
}

std::string format_label(const Recording& recording, const RecordedInstruction& entry) {
    if (entry.ends_kernel) return "end of the kernel";
    std::string callee = recording.get_location(entry).callee;
    if (callee == "operator()") callee.clear();
    if (entry.kind == RecordedInstruction::kWork) {
        if (entry.pipe == Pipe::S) return "scalar accesses";
        return callee.empty() ? "vector function" : callee;
    }
    if (entry.kind == RecordedInstruction::kBarrier) return callee.empty() ? "barrier" : callee;
    if (entry.channel.kind == Channel::kFlag)
        return fmt::format("{} {} {}", entry.kind == RecordedInstruction::kSignal ? "SetFlag" : "WaitFlag",
                           checkers::format_event_name(entry.channel), entry.channel.id);
    if (callee.empty() || entry.channel.kind == Channel::kAutoSync) return format_channel(entry);
    return fmt::format("{} ({})", callee, format_channel(entry));
}

std::string format_accesses(const Recording& recording, InstructionRef ref) {
    constexpr size_t kMaxAccessCount = 6;
    const Block& block = recording.blocks[ref.block];
    const std::span<const RecordedAccess> accesses = block.get_accesses(recording[ref]);
    std::vector<std::string> parts;
    for (const RecordedAccess& access : accesses.first(std::min(accesses.size(), kMaxAccessCount))) {
        std::string_view name = get_name(access.space);
        int64_t base_offset = 0;
        if (access.space == MemorySpace::GM) {
            name = recording.tensors[access.memory_index].name;
        } else if (access.memory_index != kNone) {
            name = block.buffers[access.memory_index].name;
            base_offset = static_cast<int64_t>(block.buffers[access.memory_index].begin);
        }
        const bool has_gaps = access.is_scattered || (access.count > 1 && access.stride != access.bytes);
        parts.push_back(fmt::format("{} {} bytes {}-{}{}", access.mode == AccessMode::Read ? "reads" : "writes", name,
                                    access.get_begin_offset() - base_offset, access.get_end_offset() - 1 - base_offset,
                                    has_gaps ? " with gaps" : ""));
    }
    std::ranges::sort(parts);
    if (accesses.size() > kMaxAccessCount)
        parts.push_back(fmt::format("and {} more ranges", accesses.size() - kMaxAccessCount));
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string format_core(const Recording& recording, uint32_t block) {
    const uint32_t core = recording.blocks[block].core;
    return core == block ? fmt::format("core {}", core) : fmt::format("core {} (block {})", core, block);
}

InstructionRef find_instruction(const Recording& recording, const diagnostics::FindingSite& site) {
    if (site.block >= recording.blocks.size()) return {};
    const Block& block = recording.blocks[site.block];
    const auto make_ref_if_recorded = [&](uint32_t seq) {
        return seq <= block.instructions.size() ? InstructionRef{site.block, seq - 1} : InstructionRef{};
    };
    if (site.instruction != 0) return make_ref_if_recorded(site.instruction);
    if (site.stack.empty()) return {};
    const auto is_site_location = [&](uint32_t location_index) {
        return recording.locations[location_index].line == site.stack[0].line &&
               recording.locations[location_index].file == site.stack[0].file;
    };
    if (const auto diagnostic =
            std::ranges::find_if(block.diagnostics, is_site_location, &DiagnosticMark::location_index);
        diagnostic != block.diagnostics.end())
        return make_ref_if_recorded(std::max(diagnostic->issued_count, 1U));
    if (const auto buffer = std::ranges::find_if(block.buffers, is_site_location, &Buffer::location_index);
        buffer != block.buffers.end())
        return make_ref_if_recorded(std::max(buffer->creation_index, 1U));
    return {};
}

}  // namespace davsim::trace
