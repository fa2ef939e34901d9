// The functions of davsim/abi.h. Each delegates to a component of the current core.
#include <fmt/core.h>

#include <algorithm>
#include <cstdarg>
#include <cstring>

#include "davsim/hooks.h"
#include "isa/tensor_call.h"
#include "isa/unsupported.h"
#include "sim/machine/abi/calling_core.h"
#include "sim/machine/host_access.h"
#include "sim/machine/simt/simt_unit.h"

using namespace davsim;
using namespace davsim::machine;

namespace {

/// Not inlined, so that the hook's fast paths need not save registers. Host code can reach it through functions that it
/// shares with kernels.
[[gnu::noinline]] void* handle_access_slow_path(void* address, uint64_t byte_count, uint32_t kind,
                                                const SourceLocation* site) {
    const auto address_value = reinterpret_cast<uint64_t>(address);
    if (SimtUnit::get_current() != nullptr)
        return SimtUnit::get_current()->handle_access(address_value, byte_count, kind, site);
    if (Core::get_current() != nullptr)
        return Core::get_current()->scalar_unit.handle_access(address_value, byte_count, kind, site);
    if (host_access_handler != nullptr) host_access_handler(address, byte_count, kind & kWrites);
    return address;
}

}  // namespace

extern "C" {

__thread KernelContext davsim_context;

void* davsim_access(void* address, uint64_t byte_count, uint32_t kind, const SourceLocation* site) {
    if (is_on_stack(address) || byte_count == 0) return address;
    return access_via_cache<handle_access_slow_path>(address, byte_count, kind, site);
}

void davsim_mark_tensor_access(uint64_t address) {
    if (SimtUnit::get_current() == nullptr) get_calling_core().scalar_unit.mark_tensor_access(address);
}

void davsim_clean_cache(CacheClean scope, uint64_t address) { get_calling_core().control_cache({scope, address}); }
void davsim_preload_cache(uint64_t address) { get_calling_core().control_cache({CacheClean::kOneLine, address, true}); }
void davsim_bypass_cache(bool bypass) { get_calling_core().scalar_unit.bypass_cache(bypass); }

void davsim_poll() {
    if (SimtUnit::get_current() != nullptr) SimtUnit::get_current()->yield_thread();
    else if (Core::get_current() != nullptr) Core::get_current()->time_slicer.end_time_slice();
    else davsim_context.next_poll = ~0ULL;
}

/// The compiler pass calls this at a loop's back edge once `operation_count` has passed `next_poll`.
void davsim_poll_loop(uint64_t exit_operand_hash, uint32_t has_no_exit) {
    Core* const core = Core::get_current();
    if (core == nullptr) return davsim_poll();
    if (core->watchdog.handle_iteration(__builtin_return_address(0), exit_operand_hash, has_no_exit != 0))
        davsim_poll();
    core->watchdog.request_iteration();
}

ControlRegisters* davsim_get_registers() { return &get_calling_core().registers; }

// Timing is an observer and must not affect values, so this clock counts operations and instructions instead of cycles.
uint64_t davsim_get_clock() {
    if (get_calling_core().call_notes.clock_read == nullptr)
        get_calling_core().call_notes.clock_read = davsim_context.site;
    // A read is an operation, so two reads never give the same time.
    return ++davsim_context.operation_count + get_calling_core().issuer.get_issued_count();
}

void davsim_note_truncated_copy(uint32_t count, uint32_t copied_count) {
    get_calling_core().call_notes.truncated_copies.try_emplace(davsim_context.site, count, copied_count);
}

void davsim_assert_fail(const char* condition, const char* file, unsigned line, const char* function) {
    if (Core::get_current() == nullptr) {
        fmt::print(stderr, "{}:{}: {}: assertion failed: {}\n", file, line, function, condition);
        std::abort();
    }
    get_calling_core().report_diagnostic(make_message<rule::kCrashAssertion>({{"condition", condition}}));
    get_calling_core().stop_kernel(Core::State::Aborted);
}

void davsim_abort_unsupported(const char* feature) { get_calling_core().abort_unsupported(feature); }

void davsim_report_rule(bool is_error, const char* id, ...) {
    diagnostics::Message message{diagnostics::find_template(id)};
    if (message.is_empty())
        get_calling_core().abort_unsupported(fmt::format("the rule {}, of another version of davsim", id));
    va_list values;
    va_start(values, id);
    for (Placeholder next = find_placeholder(message.source->text); next.begin != nullptr;
         next = find_placeholder(next.end)) {
        diagnostics::Argument& argument = message.arguments.emplace_back();
        argument.name = diagnostics::get_placeholder_name(next);
        if (next.type == PlaceholderType::Text) argument.value = std::string(va_arg(values, const char*));
        // A hexadecimal value is an address or a bit pattern, so it has no sign.
        else if (next.end[-2] == 'x')
            argument.value = diagnostics::make_argument_value(static_cast<uint64_t>(va_arg(values, int64_t)));
        else argument.value = va_arg(values, int64_t);
    }
    va_end(values);
    get_calling_core().report_diagnostic(std::move(message), is_error);
}

void davsim_set_flag(Pipe from, Pipe to, int32_t id) { get_calling_core().sync.set_flag(from, to, id); }
void davsim_wait_flag(Pipe from, Pipe to, int32_t id) { get_calling_core().sync.wait_flag(from, to, id); }
void davsim_lock_mutex(Pipe pipe, uint32_t id, bool blocking) {
    Core& core = get_calling_core();
    core.sync.lock(pipe, id, blocking, core.queues.get_lock_kind());
}
void davsim_unlock_mutex(Pipe pipe, uint32_t id) {
    Core& core = get_calling_core();
    core.sync.unlock(pipe, id, core.queues.get_lock_kind());
}
uint32_t davsim_reserve_lock() { return get_calling_core().sync.reserve_lock(); }
void davsim_release_lock(uint32_t id) { get_calling_core().sync.release_lock(id); }
void davsim_issue_pipe_barrier(Pipe pipe) { get_calling_core().sync.issue_barrier(pipe); }
void davsim_drain_pipes() { get_calling_core().sync.drain_pipes(); }
void davsim_issue_scalar_fence() { get_calling_core().sync.issue_barrier(Pipe::S); }
void davsim_set_cross_core_flag(Pipe pipe, uint32_t flag, bool pair_only) {
    get_calling_core().sync.set_cross_core_flag(pipe, flag, pair_only);
}
void davsim_wait_cross_core_flag(Pipe pipe, uint32_t flag) { get_calling_core().sync.wait_cross_core_flag(pipe, flag); }
void davsim_sync_pipes(Pipe from, Pipe to) { get_calling_core().sync.sync_pipes(from, to); }

int32_t davsim_read_gm_flag(uint64_t address) { return get_calling_core().gm_flag_sync.read_flag(address); }
void davsim_release_gm_flag(uint64_t address, int32_t value, bool is_add) {
    get_calling_core().gm_flag_sync.release_flag(address, value, is_add);
}
void davsim_acquire_gm_flag(uint64_t address, int32_t value) {
    get_calling_core().gm_flag_sync.acquire_flag({address, value});
}
void davsim_wait_for_gm_change(uint64_t address, uint32_t byte_count) {
    get_calling_core().gm_flag_sync.wait_for_change(address, byte_count);
}

uint64_t davsim_get_static_array(const StaticArray* array) {
    return get_calling_core().buffers.get_static_array(*array);
}
uint32_t davsim_get_static_bytes() { return get_calling_core().buffers.get_static_bytes(); }
uint64_t davsim_register_buffer(uint32_t offset, uint64_t byte_count) {
    return get_calling_core().buffers.register_buffer(offset,
                                                      (byte_count + kBlockBytes - 1) / kBlockBytes * kBlockBytes);
}
uint64_t davsim_allocate_buffer(Arena* arena, uint64_t byte_count) {
    return get_calling_core().buffers.allocate_buffer(*arena, byte_count);
}
void davsim_record_reset() { get_calling_core().issuer.record_reset(); }

// The checkers do not see this write. The bytes stay uninitialized for them, since a kernel rarely means to read them.
void davsim_stage_tiling_data(const void* data, uint64_t byte_count, bool passes_through_ub) {
    if (get_calling_core().issuer.get_issued_count() > 0) get_calling_core().sync.drain_pipes();
    if (passes_through_ub)
        std::memcpy(get_calling_core().get_ub().data, data,
                    std::min<uint64_t>(byte_count, get_calling_core().get_ub().size));
}

uint32_t davsim_queue_create(QueueConfig config) { return get_calling_core().queues.create_queue(config); }
void davsim_queue_add(uint32_t queue, uint64_t buffer, uint32_t lock) {
    get_calling_core().queues.add_buffer(queue, buffer, lock);
}
uint64_t davsim_queue_alloc(uint32_t queue) { return get_calling_core().queues.allocate_slot(queue); }
void davsim_queue_push(uint32_t queue, uint64_t buffer, Pipe producer) {
    get_calling_core().queues.enqueue(queue, buffer, producer);
}
uint64_t davsim_queue_pop(uint32_t queue, Pipe consumer, uint64_t in_place) {
    return get_calling_core().queues.dequeue(queue, consumer, in_place);
}
void davsim_queue_free(uint32_t queue, uint64_t buffer) { get_calling_core().queues.free_slot(queue, buffer); }
void davsim_queue_take(uint32_t queue, uint64_t buffer) { get_calling_core().queues.take_slot(queue, buffer); }
void davsim_mark_queue_call() { get_calling_core().queues.mark_queue_call(); }
RecordBinding* davsim_get_record_binding(const void* record) {
    return &get_calling_core().queues.get_record_binding(record);
}
QueueStatus davsim_queue_get_status(uint32_t queue) { return get_calling_core().queues.get_status(queue); }

void davsim_issue_transfer(Pipe pipe, const Transfer* transfer) {
    Core& core = get_calling_core();
    core.issue_copy(pipe, get_copy_route(core.get_kind(), pipe), *transfer);
}
void davsim_issue_tensor_call(const TensorCall* call) { get_calling_core().issue_tensor_call(*call); }
void davsim_resolve_extent(Extent* extent, uint32_t lane_count) {
    get_calling_core().resolve_call_extent(*extent, lane_count);
}
void davsim_vf_begin(bool is_tensor_call) { get_calling_core().recorder.begin_function(is_tensor_call); }
void davsim_vf_end() { get_calling_core().recorder.end_function(); }

RegisterId davsim_grow_instruction_buffer(bool needs_register) {
    return get_calling_core().recorder.grow_instruction_buffer(needs_register);
}

RegisterId davsim_record_mask(DType type, const uint64_t bits[4]) {
    return davsim_record_instruction({Opcode::MaskOfScalars, type}, kNoRegister, kNoRegister, kNoRegister, kFullMask,
                                     get_calling_core().recorder.add_scalars({bits, 4}));
}

void davsim_release_register(RegisterId id) { get_calling_core().recorder.release_register(id); }
uint32_t davsim_count_lanes(RegisterId mask, uint32_t width) {
    return get_calling_core().recorder.count_lanes(mask, width);
}

uint64_t davsim_convert_element(uint64_t bits, DType from, DType to, Rounding rounding, bool saturate) {
    uint64_t result = 0;
    try {
        get_lane_table().convert_elements(reinterpret_cast<uint8_t*>(&result), reinterpret_cast<const uint8_t*>(&bits),
                                          1, {from, to, rounding, saturate});
    } catch (const Unsupported& error) {
        get_calling_core().abort_unsupported(error.what());
    }
    return result;
}
}
