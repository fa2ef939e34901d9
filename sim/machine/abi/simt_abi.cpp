// The functions of davsim/simt_abi.h.
#include "sim/machine/abi/calling_core.h"
#include "sim/machine/simt/simt_unit.h"

using namespace davsim;
using namespace davsim::machine;

namespace {

SimtUnit& get_simt_unit() {
    if (SimtUnit::get_current() == nullptr)
        get_calling_core().abort_unsupported("a call of the SIMT API outside a SIMT function");
    return *SimtUnit::get_current();
}

}  // namespace

extern "C" {

__thread Dim3 threadIdx;
__thread Dim3 blockDim;
__thread Dim3 blockIdx;
__thread Dim3 gridDim;
__thread uint32_t davsim_launch_bound;
__thread uint64_t davsim_thread_control = ControlRegisters::kGlobalCastModes | ControlRegisters::kFloatsOverflow;
__thread uint32_t davsim_path_counts[kPathCounterCount];
__thread const SourceLocation* davsim_unused_atomic_site;

void davsim_issue_simt_call(const SimtFunction* function, const void* closure, uint64_t byte_count) {
    Core& core = get_calling_core();
    if (core.recorder.is_active()) core.abort_unsupported("a SIMT function inside a vector function");
    const auto [x, y, z] = function->threads;
    const uint32_t max_thread_count = core.get_launch().platform->simt.max_threads;
    if (std::max({x, y, z}) > max_thread_count || function->threads.get_volume() > max_thread_count) {
        core.report_diagnostic(
            make_message<rule::kBadParameterThreadCount>({{"x", x}, {"y", y}, {"z", z}, {"max", max_thread_count}}));
        core.stop_kernel(Core::State::Aborted);
    }
    if (function->threads.get_volume() == 0)
        return core.report_diagnostic(make_message<rule::kBadParameterNoThreads>());
    Instruction& instruction = core.issuer.prepare_instruction(Pipe::V, SimtCall{*function, core.registers.control});
    instruction.scalars.resize(byte_count / 8 + 1);
    std::memcpy(instruction.scalars.data(), closure, byte_count);
    core.issuer.issue_instruction(instruction);
}

void davsim_wait_thread_barrier() { get_simt_unit().wait_at_barrier(); }
void davsim_issue_thread_fence() { get_simt_unit().issue_fence(); }
const WarpValues* davsim_warp_exchange(uint64_t value) { return &get_simt_unit().exchange_in_warp(value); }
bool davsim_is_simt_thread() { return SimtUnit::get_current() != nullptr; }
void davsim_invalidate_simt_cache() { get_simt_unit().invalidate_cache(); }

void davsim_warp_converge() {
    if (SimtUnit::get_current() != nullptr) get_simt_unit().reconverge_warp();
}

void* davsim_get_dynamic_array() { return reinterpret_cast<void*>(get_calling_core().buffers.get_dynamic_array()); }
void davsim_set_dynamic_bytes(uint64_t byte_count) { get_calling_core().buffers.dynamic_bytes = byte_count; }

void davsim_handle_shared_store() {
    if (Core::get_current() != nullptr) Core::get_current()->require_serial_execution();
}
}
