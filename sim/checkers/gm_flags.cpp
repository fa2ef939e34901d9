#include "sim/checkers/gm_flags.h"

#include "isa/transfer.h"
#include "sim/checkers/race.h"

namespace davsim::checkers {
namespace {

/// Calls `visit(begin, end, value)` for the parts of `map` that `access` covers. UB is indexed by offset.
template <typename Value, typename Visit>
void update_ranges(RangeMap<Value>& map, const Access& access, Visit visit) {
    access.for_each_unpatterned_access([&](const Access& part) {
        for (uint32_t i = 0; i < part.count; ++i) {
            const uint64_t begin =
                part.space == MemorySpace::UB ? get_ub_offset(part.get_run_address(i)) : part.get_run_address(i);
            map.update(begin, begin + part.byte_count, visit);
        }
    });
}

}  // namespace

void GmFlags::record_release(const Access& store, const CrossCoreClock* clock) {
    update_ranges(byte_states_, store, [&](uint64_t /*begin*/, uint64_t /*end*/, ByteState& state) {
        state.released = store.mode == AccessMode::Atomic ? clocks_.join(state.released, clock) : clock;
    });
}

bool GmFlags::is_intended_conflict(const RaceAccess& a, const RaceAccess& b, uint64_t begin, uint64_t end) const {
    if (loops_.empty()) return false;
    const auto is_poll = [&](const RaceAccess& side) {
        return side.mode != AccessMode::Write &&
               loops_.contains_read(MemorySpace::GM, machine::AccessLocation::from_instruction(
                                                         side.instruction_info.site, side.instruction_info.stack,
                                                         side.instruction_info.pipe));
    };
    const bool has_poll = is_poll(a) || is_poll(b);
    // Other reads of a flag are accepted too, such as a test before the loop. Two unordered stores never are.
    bool is_intended = has_poll || a.mode == AccessMode::Read || b.mode == AccessMode::Read;
    byte_states_.update(begin, end, [&](uint64_t /*begin*/, uint64_t /*end*/, const ByteState& state) {
        is_intended = is_intended && (state.is_polled || (has_poll && !state.is_used_as_data));
    });
    return is_intended;
}

void GmFlags::Reader::handle_completion(const Instruction& instruction, const AcquireCallback& acquire) {
    const std::vector<Access>& accesses = instruction.footprint->accesses;
    const auto* const copy = instruction.get_if<Copy>();
    bool is_polling_copy = false;
    for (const Access& access : accesses) {
        if (access.mode == AccessMode::Write) continue;
        const bool is_loop_read = is_in_loop(instruction, access);
        if (access.space == MemorySpace::UB) {
            if (is_loop_read) read_ub(access, true, acquire);
        } else if (copy != nullptr) {
            is_polling_copy = is_polling_copy || (is_loop_read && access.mode == AccessMode::Read);
        } else if (is_loop_read || access.mode == AccessMode::Atomic) {
            read_gm(access, is_loop_read, acquire);
        }
    }
    if (flags_.loops_.empty()) return;
    // A ScalarRun lists its accesses in no particular order, so the loop's own reads were processed first.
    for (const Access& access : accesses) {
        if (access.space == MemorySpace::UB && access.mode != AccessMode::Write && !is_in_loop(instruction, access))
            read_ub(access, false, acquire);
    }
    for (const Access& access : accesses) {
        if (access.space == MemorySpace::UB && access.is_write())
            update_ranges(fetches_, access, [](uint64_t, uint64_t, std::optional<Fetch>& fetch) { fetch.reset(); });
    }
    if (is_polling_copy) record_fetch(copy->transfer);
}

bool GmFlags::Reader::is_in_loop(const Instruction& instruction, const Access& access) const {
    return flags_.loops_.contains_read(
        access.space, machine::AccessLocation::from_instruction(access.site, instruction.stack, instruction.pipe));
}

void GmFlags::Reader::read_gm(const Access& access, bool is_poll, const AcquireCallback& acquire) {
    update_ranges(flags_.byte_states_, access, [&](uint64_t /*begin*/, uint64_t /*end*/, ByteState& state) {
        state.is_polled = state.is_polled || is_poll;
        acquire(state.released);
    });
}

void GmFlags::Reader::read_ub(const Access& access, bool is_condition, const AcquireCallback& acquire) {
    update_ranges(fetches_, access, [&](uint64_t begin, uint64_t end, const std::optional<Fetch>& fetch) {
        if (!fetch) return;
        if (is_condition) acquire(fetch->released);
        const uint64_t gm_end = end + fetch->ub_to_gm;
        for (uint64_t address = begin + fetch->ub_to_gm; address < gm_end;) {
            const std::pair block(address / kBlockBytes, fetch->released);
            const uint64_t next = std::min(gm_end, (block.first + 1) * kBlockBytes);
            if (is_condition && fetch->released != nullptr) flag_blocks_.insert(block);
            const bool is_polled = is_condition || flag_blocks_.contains(block);
            flags_.byte_states_.update(std::exchange(address, next), next, [&](uint64_t, uint64_t, ByteState& state) {
                (is_polled ? state.is_polled : state.is_used_as_data) = true;
            });
        }
    });
}

void GmFlags::Reader::record_fetch(const Transfer& transfer) {
    for_each_burst(transfer, [&](uint64_t source, uint64_t destination, uint32_t /*padding_bytes*/) {
        const uint64_t ub_to_gm = source - get_ub_offset(destination + transfer.left_pad);
        flags_.byte_states_.update(
            source, source + transfer.burst_bytes, [&](uint64_t begin, uint64_t end, ByteState& state) {
                fetches_.replace(begin - ub_to_gm, end - ub_to_gm, Fetch{ub_to_gm, state.released}, [](auto&&...) {});
            });
    });
}

}  // namespace davsim::checkers
