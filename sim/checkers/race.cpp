#include "sim/checkers/race.h"

namespace davsim::checkers {
namespace {

diagnostics::Message describe_access_mode(AccessMode mode) {
    if (mode == AccessMode::Atomic) return make_message<phrase::kAtomicallyUpdates>();
    return diagnostics::describe_access(mode != AccessMode::Read);
}

/// Returns the index of the hazard in the order RAW, WAR, WAW.
size_t get_hazard_index(AccessMode first, AccessMode second) {
    if (first == AccessMode::Read) return 1;
    return second == AccessMode::Read ? 0 : 2;
}

/// `a` is before `b` in the order of blocks, and then of instructions.
diagnostics::Message make_race_message(const RaceAccess& a, const RaceAccess& b, const diagnostics::Message& memory) {
    const size_t pair_index = a.mode == AccessMode::Read || b.mode == AccessMode::Read ? 0 : 1;
    if (a.block != b.block)
        return select_message<rule::kRaceCoresReadWrite, rule::kRaceCoresWriteWrite>(
            pair_index, {{"first", a.block},
                         {"first_verb", describe_access_mode(a.mode)},
                         {"memory", memory},
                         {"second", b.block},
                         {"second_verb", describe_access_mode(b.mode)}});
    if (Conflict{a, b}.is_between_threads())
        return select_message<rule::kRaceThreadsReadWrite, rule::kRaceThreadsWriteWrite>(
            pair_index, {{"first", a.op_index},
                         {"first_verb", describe_access_mode(a.mode)},
                         {"memory", memory},
                         {"second", b.op_index},
                         {"second_verb", describe_access_mode(b.mode)}});
    const size_t hazard_index = get_hazard_index(a.mode, b.mode);
    if (a.instruction_info.seq == b.instruction_info.seq && a.op_index != b.op_index)
        return select_message<rule::kRaceRawVectorFunction, rule::kRaceWarVectorFunction, rule::kRaceWawVectorFunction>(
            hazard_index, {{"memory", memory}});
    const std::string_view first_pipe = get_name(a.instruction_info.pipe);
    if (a.instruction_info.pipe == b.instruction_info.pipe)
        return make_message<rule::kRaceWawCopies>({{"memory", memory}, {"pipe", first_pipe}});
    return select_message<rule::kRaceRaw, rule::kRaceWar, rule::kRaceWaw>(
        hazard_index,
        {{"memory", memory}, {"first_pipe", first_pipe}, {"second_pipe", get_name(b.instruction_info.pipe)}});
}

/// Whether `from` is followed by a fence or is itself a signal, and `to` follows an acquiring read. The analysis does
/// not track which signal that read observed.
bool synchronizes_with(const RaceAccess& from, const RaceAccess& to) {
    const auto has_flags = [](const RaceAccess& access, uint8_t flags) { return (access.sharing & flags) == flags; };
    if (has_flags(to, SharingFlags::kSignals) && has_flags(from, SharingFlags::kSignals)) return true;
    if (has_flags(to, SharingFlags::kSignals | SharingFlags::kAfterAcquire) &&
        has_flags(from, SharingFlags::kAfterRelease))
        return true;
    return has_flags(to, SharingFlags::kAfterAcquire) &&
           (has_flags(from, SharingFlags::kBeforeRelease) ||
            (has_flags(from, SharingFlags::kSignals) && from.mode != AccessMode::Read));
}

}  // namespace

Ordering get_thread_ordering(const RaceAccess& a, const RaceAccess& b) {
    if (synchronizes_with(a, b) || synchronizes_with(b, a)) return Ordering::Ordered;
    // In a scatter with duplicate indices, any one of the stores may take effect last.
    const bool is_same_store = a.mode == AccessMode::Write && b.mode == AccessMode::Write &&
                               a.instruction_info.site == b.instruction_info.site;
    return is_same_store ? Ordering::Tolerated : Ordering::Unordered;
}

Ordering get_ordering(const RaceAccess& earlier, const RaceAccess& later, const VectorClock& clock) {
    if (earlier.block == later.block) {
        if (earlier.instruction_info.seq == later.instruction_info.seq) return Ordering::Ordered;
        return get_ordering(earlier.instruction_info, earlier.mode != AccessMode::Read, later.instruction_info, clock);
    }
    if (get_pipe_clock(clock.remote, earlier.block)[earlier.instruction_info.pipe] >= earlier.instruction_info.seq)
        return Ordering::Ordered;
    return earlier.sharing != 0 && later.sharing != 0 ? get_thread_ordering(earlier, later) : Ordering::Unordered;
}

NamedRegion make_ub_region(const machine::CoreView& core, uint64_t pointer) {
    const machine::UbBuffer* const buffer = core.buffers.find_buffer(pointer);
    return {describe_buffer(buffer), buffer == nullptr ? 0 : buffer->begin, make_buffer_id(buffer), MemorySpace::UB};
}

NamedRegion make_gm_region(const machine::Allocation& allocation, uint64_t start) {
    return {describe_gm(allocation.get_name()), start, diagnostics::format_gm_id(allocation.get_name()),
            MemorySpace::GM};
}

const MessageTemplate& find_race_rule(const Conflict& conflict) {
    const auto& [earlier, later] = conflict;
    // Two cores or threads have no program order, so their races are not classified as RAW or WAR.
    const bool has_read = earlier.mode == AccessMode::Read || later.mode == AccessMode::Read;
    if (conflict.is_cross_core()) return has_read ? rule::kRaceCoresReadWrite : rule::kRaceCoresWriteWrite;
    if (conflict.is_between_threads()) return has_read ? rule::kRaceThreadsReadWrite : rule::kRaceThreadsWriteWrite;
    const bool is_reversed = later.instruction_info.seq < earlier.instruction_info.seq;
    if ((is_reversed ? later : earlier).mode == AccessMode::Read) return rule::kRaceWar;
    return has_read ? rule::kRaceRaw : rule::kRaceWaw;
}

void describe_race(diagnostics::Finding& finding, RaceAccess a, RaceAccess b, const NamedRegion& region, uint64_t begin,
                   uint64_t end) {
    const Conflict conflict{a, b};
    finding.checker_data = Race{conflict, conflict};
    finding.set_rule(find_race_rule(conflict));
    finding.memory = region.id;
    if (std::pair(b.block, b.instruction_info.seq) < std::pair(a.block, a.instruction_info.seq)) std::swap(a, b);
    finding.message = make_race_message(a, b, region.name);
    const auto is_pre_read = [](const RaceAccess& access) {
        return access.instruction_info.is_pre_read && access.mode == AccessMode::Read;
    };
    if (region.space == MemorySpace::GM && (is_pre_read(a) || is_pre_read(b)))
        finding.remarks.push_back(make_message<note::kPreRead>());
    for (const RaceAccess& access : {a, b}) {
        const diagnostics::Message actor = conflict.is_between_threads()
                                               ? make_message<phrase::kThread>({{"thread", access.op_index}})
                                               : describe_actor(access.instruction_info);
        finding.sites.push_back(make_finding_site(
            access.instruction_info, access.block,
            make_message<note::kRaceAccess>({{"actor", actor},
                                             {"verb", describe_access_mode(access.mode)},
                                             {"first_byte", static_cast<int64_t>(begin - region.start)},
                                             {"last_byte", static_cast<int64_t>(end - 1 - region.start)},
                                             {"block", access.block}})));
    }
}

}  // namespace davsim::checkers
