#include "sim/machine/sync/gm_flag_sync.h"

#include <cstring>

#include "sim/machine/core/core_context.h"
#include "sim/machine/core/instruction_issuer.h"
#include "sim/machine/core/scalar_unit.h"
#include "sim/machine/core/time_slicer.h"

namespace davsim::machine {

uint8_t* GmFlagSync::translate_address(uint64_t address, uint32_t byte_count, bool is_write) {
    core_.require_serial_execution();
    scalar_unit_.flush_accesses();
    uint8_t* const host_address =
        core_.translate_address(MemorySpace::GM, is_write ? AccessMode::Write : AccessMode::Read, address, byte_count);
    if (host_address != nullptr) return host_address;
    core_.report_diagnostic(make_message<rule::kOutOfBoundsWorkspace>());
    core_.stop_kernel(CoreContext::State::Aborted);
}

int32_t GmFlagSync::read_flag(uint64_t address) {
    int32_t value = 0;
    std::memcpy(&value, translate_address(address, sizeof value, false), sizeof value);
    return value;
}

void GmFlagSync::release_flag(uint64_t address, int32_t value, bool is_add) {
    const GmFlagValue previous{address, read_flag(address)};
    if (is_add) value = static_cast<int32_t>(int64_t{previous.value} + value);
    std::memcpy(translate_address(address, sizeof value, true), &value, sizeof value);
    for (const auto& observer : core_.get_observers())
        observer->handle_gm_release({address, value}, is_add ? &previous : nullptr);
}

void GmFlagSync::acquire_flag(GmFlagValue flag) {
    for (const auto& observer : core_.get_observers()) observer->handle_gm_acquire(flag);
}

void GmFlagSync::wait_for_change(uint64_t address, uint32_t byte_count) {
    watched_address_ = translate_address(address, byte_count, false);
    watched_snapshot_.assign(watched_address_, watched_address_ + byte_count);
    while (!has_changed()) {
        if (!issuer_.force_next_step()) core_.suspend_kernel(CoreContext::State::Blocked);
    }
    watched_snapshot_.clear();
}

void GmFlagSync::yield_time_slice() { time_slicer_.end_time_slice_early(); }

}  // namespace davsim::machine
