// printf and DumpTensor. Output is buffered per block, so that its order does not depend on host threads.
#include <fmt/format.h>

#include <cstdarg>
#include <cstring>
#include <numeric>

#include "isa/dtype.h"
#include "sim/machine/core/core.h"

using namespace davsim;
using namespace davsim::machine;

namespace {

std::string format_element(const uint8_t* element, DType type) {
    if (!is_integer(type)) {
        double value = 0;
        convert_elements(&value, DType::F64, element, type, 1);
        return fmt::format("{:f}", value);
    }
    int64_t value = 0;
    convert_elements(&value, type == DType::U64 ? type : DType::I64, element, type, 1);
    return type == DType::U64 ? fmt::to_string(static_cast<uint64_t>(value)) : fmt::to_string(value);
}

/// Positions in `shape` beyond the end of `elements` are printed as a dash.
void append_nested_elements(std::string& text, std::span<const std::string>& elements, std::span<const uint32_t> shape,
                            bool is_flat) {
    text += '[';
    for (uint32_t i = 0; i < shape[0]; ++i) {
        if (i > 0) text += shape.size() > 1 ? ",\n" : ",";
        if (i > 0 && is_flat) text += ' ';
        if (shape.size() > 1) {
            append_nested_elements(text, elements, shape.subspan(1), false);
        } else {
            text += elements.empty() ? "-" : elements.front();
            elements = elements.subspan(elements.empty() ? 0 : 1);
        }
    }
    text += ']';
}

}  // namespace

extern "C" {

int davsim_printf(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char* text = nullptr;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) return length;
    if (Core* const core = Core::get_current(); core == nullptr) {
        static_cast<void>(std::fputs(text, stdout));
    } else {
        const bool starts_line = core->printed_text.empty() || core->printed_text.back() == '\n';
        if (starts_line)
            core->printed_text += fmt::format("[AIV Block {}/{}] ", core->get_block(), core->get_launch().block_count);
        core->printed_text += text;
    }
    std::free(text);
    return length;
}

void davsim_dump_tensor(uint64_t address, DType type, uint32_t desc, uint32_t count, const uint32_t* shape,
                        uint32_t rank) {
    Core& core = *Core::get_current();
    // The vendor's implementation drains all pipes before it reads, so a dump can hide a race both on the chip and
    // here.
    core.sync.drain_pipes();
    const bool in_ub = get_ub_buffer_id(address) != 0;
    const Allocation* allocation = in_ub ? nullptr : core.find_nearest_allocation(address);
    const uint64_t byte_count = uint64_t{count} * get_element_size(type);
    if (in_ub ? !core.get_ub().contains(address, byte_count)
              : allocation == nullptr || !allocation->contains(address, byte_count)) {
        return core.report_diagnostic(select_message<rule::kOutOfBoundsDumpUb, rule::kOutOfBoundsDumpGm>(
            in_ub ? 0 : 1, {{"byte_count", byte_count}}));
    }
    if (type > DType::F64) core.abort_unsupported(fmt::format("DumpTensor of {}", get_name(type)));
    const uint8_t* const data =
        in_ub ? core.get_ub().get_host_address(address) : reinterpret_cast<const uint8_t*>(address);
    std::vector<std::string> elements;
    for (uint64_t offset = 0; offset < byte_count; offset += get_element_size(type))
        elements.push_back(format_element(data + offset, type));

    core.printed_text += fmt::format("DumpTensor: desc={}, addr={:#x}, data_type={}, position={}, dump_size={}\n", desc,
                                     in_ub ? get_ub_offset(address) : address - allocation->get_address(),
                                     get_name(type), get_name(in_ub ? MemorySpace::UB : MemorySpace::GM), count);
    std::span<const std::string> remaining = elements;
    append_nested_elements(core.printed_text, remaining, rank == 0 ? std::span(&count, 1) : std::span(shape, rank),
                           rank == 0);
    core.printed_text += '\n';
}
}
