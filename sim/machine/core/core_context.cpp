#include "sim/machine/core/core_context.h"

#include <fmt/core.h>

#include <cstring>

#include "sim/support/files.h"

namespace davsim::machine {
namespace {

constexpr size_t kStackBytes = 4U << 20U;
constexpr size_t kHostAlignment = 64;

UnifiedBuffer make_aligned_ub(uint8_t* memory, uint32_t size) {
    return {memory + -reinterpret_cast<uintptr_t>(memory) % kHostAlignment, size};
}

}  // namespace

CoreStorage::CoreStorage(uint32_t ub_bytes)
    : memory(std::make_unique_for_overwrite<uint8_t[]>(kHostAlignment + ub_bytes + UnifiedBuffer::kPaddingBytes)),
      ub(make_aligned_ub(memory.get(), ub_bytes)),
      vector_unit(ub),
      fiber(kStackBytes) {}

CoreContext::CoreContext(const Launch& launch, uint32_t block, CoreStorage& storage, WorkerContext& worker)
    : launch_(launch), storage_(storage), worker_(worker) {
    registers.block = block;
    registers.block_count = launch.block_count;
    registers.ub_bytes = launch.ub_bytes;
    registers.workspace = launch.workspace;
    context_.stack_low = storage.fiber.get_stack_low();
    context_.stack_bytes = storage.fiber.get_stack_bytes();
    // The pattern of the seed ~0 starts with a zero word, so the default seed must not map to it.
    fill_poison_pattern(storage.ub.data, storage.ub.size + UnifiedBuffer::kPaddingBytes, ~(launch.seed + 1),
                        uint64_t{block} << 32U);
    if (launch.ub_poisoner != nullptr) launch.ub_poisoner->poison_initial_contents(storage.ub);
    storage.vector_unit.reset();
}

void CoreContext::start_fiber(std::function<void()> body, InstructionBuffer instruction_buffer, uint64_t first_poll) {
    context_.next_poll = first_poll;
    context_.instruction_buffer = instruction_buffer;
    body_ = std::move(body);
    storage_.fiber.start([this] {
        body_();
        state_ = State::Finished;
    });
}

void CoreContext::call_kernel() {
    launch_.function(launch_.closure);
    has_returned_ = true;
}

void CoreContext::resume_fiber() {
    std::swap(davsim_context, context_);
    const int signal = storage_.fiber.resume();
    last_stack_ = capture_call_stack();
    if (signal != 0) {
        report_diagnostic(make_message<rule::kCrashSignal>({{"signal", strsignal(signal)}}));
        state_ = State::Aborted;
    }
    std::swap(davsim_context, context_);
}

void CoreContext::suspend_kernel(State state) {
    state_ = state;
    storage_.fiber.yield();
}

void CoreContext::stop_kernel(State state) {
    suspend_kernel(state);
    std::abort();
}

void CoreContext::abort_unsupported(std::string feature) {
    // The fiber's stack is never unwound, so `feature` would leak if it kept its buffer.
    missing_feature_ = std::move(feature);
    if (const SourceLocation* site = davsim_context.site)
        missing_feature_ += fmt::format(" ({}:{})", support::format_path(site->file), site->line);
    stop_kernel(State::Unsupported);
}

void CoreContext::abort_paused_core(diagnostics::Message message) {
    const Diagnostic report_diagnostic{std::move(message), true, last_stack_};
    for (const auto& observer : observers_) observer->handle_diagnostic(report_diagnostic);
    state_ = State::Aborted;
}

void CoreContext::require_serial_execution() {
    if (worker_.speculation_failed == nullptr) return;
    *worker_.speculation_failed = true;
    stop_kernel(State::Aborted);
}

void CoreContext::report_diagnostic(diagnostics::Message message, std::optional<bool> is_error) {
    const Diagnostic diagnostic{std::move(message), is_error, capture_call_stack()};
    for (const auto& observer : observers_) observer->handle_diagnostic(diagnostic);
}

void DiagnosticReporter::report_message(diagnostics::Message message, std::optional<bool> is_error) const {
    core_.report_diagnostic(std::move(message), is_error);
}

uint8_t* CoreContext::translate_address(MemorySpace space, AccessMode mode, uint64_t address, uint64_t byte_count) {
    if (space == MemorySpace::UB)
        return storage_.ub.contains(address, byte_count) ? storage_.ub.get_host_address(address) : nullptr;
    Allocation* const allocation = find_nearest_allocation(address);
    if (allocation == nullptr || !allocation->contains(address, byte_count)) return nullptr;
    if (mode != AccessMode::Read) allocation->record_kernel_write(address - allocation->get_address(), byte_count);
    return reinterpret_cast<uint8_t*>(address);
}

}  // namespace davsim::machine
