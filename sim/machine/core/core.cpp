#include "sim/machine/core/core.h"

#include <algorithm>

#include "isa/tensor_call.h"
#include "isa/transfer.h"
#include "sim/machine/simt/simt_unit.h"

namespace davsim::machine {

Core::Core(const Launch& launch, uint32_t block, CoreStorage& storage, WorkerContext& worker,
           std::span<Observer* const> observers)
    : CoreContext(launch, block, storage, worker), watchdog(*this, issuer, *worker.usage) {
    for (Observer* observer : observers) add_observer(observer->create_core_observer(view_));
    const auto run_block = [this] {
        watchdog.handle_block_start();
        issuer.stall_for_late_schedule();
        call_kernel();
        sync_patcher.handle_kernel_return();
        // The block is complete only when its pipes have drained.
        recorder.reject_unscoped_accesses();
        sync.drain_pipes();
    };
    start_fiber(run_block, recorder.make_empty_buffer(), TimeSlicer::kTimeSliceOperations);
}

void Core::resume() {
    current_ = this;
    // The vendor's kernels also read these outside their SIMT functions.
    blockIdx = {get_block(), 0, 0};
    gridDim = {get_launch().block_count, 1, 1};
    resume_fiber();
    SimtUnit::clear_current_unit();
    current_ = nullptr;
}

void Core::notify_block_end() {
    for (const auto& observer : get_observers()) observer->handle_block_end();
}

void Core::control_cache(CacheControl control) {
    scalar_unit.flush_accesses();
    control.stack = capture_call_stack();
    for (const auto& observer : get_observers()) observer->handle_cache_control(control);
}

void Core::issue_copy(Pipe pipe, CopyRoute route, Transfer transfer) {
    const bool is_load = route.source == MemorySpace::GM;
    const bool is_store = route.destination == MemorySpace::GM;
    if ((is_load || is_store) && !transfer.nddma && transfer.offset_bytes == 0)
        std::ranges::copy(is_load ? registers.load_loops : registers.store_loops, transfer.loops + 1);
    if (count_bursts(transfer) == 0) return;
    if (is_store && registers.get_atomic_operation() != Atomic::None) {
        require_serial_execution();
        transfer.atomic = registers.get_atomic_operation();
        transfer.type = registers.get_atomic_type();
        transfer.saturates =
            transfer.type == DType::F16 && (registers.control & ControlRegisters::kFloatsOverflow) == 0;
    }
    transfer.pre_read = registers.pre_read;
    if (is_load) gm_flag_sync.record_kernel_read(transfer.src);
    if (is_store) gm_flag_sync.record_kernel_write();
    auto_sync.record_access(pipe, route.source, transfer.src, false);
    auto_sync.record_access(pipe, route.destination, transfer.dst, true);
    if (transfer.offset_bytes != 0) auto_sync.record_access(pipe, MemorySpace::UB, transfer.offset_list, false);
    Instruction& instruction = issuer.prepare_instruction(pipe, Copy{transfer, route});
    add_footprint(transfer, route, instruction.footprint_storage);
    issuer.issue_instruction(instruction);
}

void Core::resolve_call_extent(Extent& extent, uint32_t lane_count) {
    for (CoreObserver* observer : get_observers().get_tensor_call_subscribers())
        observer->handle_extent(extent, lane_count, DiagnosticReporter(*this));
    resolve_extent(extent, lane_count, registers);
}

void Core::issue_tensor_call(TensorCall call) {
    if (recorder.is_active()) abort_unsupported("a tensor call inside a vector function");
    resolve_call_extent(call.extent, get_lanes_per_repeat(call));
    if (call.extent.repeat_count == 0) return;
    for (CoreObserver* observer : get_observers().get_tensor_call_subscribers())
        observer->handle_tensor_call(call, DiagnosticReporter(*this));
    pair_four_bit_lanes(call);
    extract_scalars(call, call_scalars_);
    issuer.issue_vector_call(get_program_cache().intern_program(call), call_scalars_);
}

}  // namespace davsim::machine
