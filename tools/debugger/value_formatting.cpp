#include "tools/debugger/value_formatting.h"

#include <fmt/format.h>

#include <regex>

#include "isa/dtype.h"
#include "sim/trace/event_format.h"
#include "tools/timeline/recorded_run.h"

namespace davsim::stepper {
namespace {

constexpr uint64_t kElementsPerLine = 8;

/// Formats one element. An undefined element is shown as its current value followed by a question mark.
std::string format_element(std::span<const TrackedByte> bytes, DType type) {
    if (std::ranges::count(bytes, TrackedByte::kNotRecorded, &TrackedByte::state) > 0) return "(not recorded)";
    uint64_t bits = 0;
    for (size_t i = 0; i < bytes.size(); ++i) bits |= uint64_t{bytes[i].value} << (8 * i);
    std::string text;
    if (is_signed_integer(type)) {
        const unsigned unused_bit_count = 64 - 8 * get_element_size(type);
        text = fmt::to_string(static_cast<int64_t>(bits << unused_bit_count) >> unused_bit_count);
    } else if (is_integer(type)) {
        text = fmt::to_string(bits);
    } else if (type == DType::F64) {
        text = fmt::to_string(std::bit_cast<double>(bits));
    } else if (type <= DType::HiF8) {
        std::array<uint64_t, kVectorBytes> source = {bits};
        float value = 0;
        convert_elements(&value, DType::F32, source.data(), type, 1);
        text = type == DType::F32 ? fmt::to_string(value) : fmt::format("{:.5g}", value);
    } else {
        text = fmt::format("{:#x}", bits);
    }
    return std::ranges::count(bytes, TrackedByte::kUndefined, &TrackedByte::state) > 0 ? text + '?' : text;
}

std::vector<std::string> format_elements(std::span<const TrackedByte> bytes, DType type) {
    std::vector<std::string> texts;
    for (size_t offset = 0; offset + get_element_size(type) <= bytes.size(); offset += get_element_size(type))
        texts.push_back(format_element(bytes.subspan(offset, get_element_size(type)), type));
    return texts;
}

std::string format_table(const std::vector<std::string>& texts, uint64_t first_index) {
    size_t width = 0;
    for (const std::string& text : texts) width = std::max(width, text.size());
    const size_t index_width = fmt::to_string(first_index + texts.size() - 1).size();
    std::string output;
    for (size_t i = 0; i < texts.size(); ++i) {
        if (i % kElementsPerLine == 0) output += fmt::format("  [{:{}}]", first_index + i, index_width);
        output += fmt::format(" {:>{}}", texts[i], width);
        if (i % kElementsPerLine == kElementsPerLine - 1 || i + 1 == texts.size()) output += '\n';
    }
    const bool has_undefined = std::ranges::any_of(texts, [](const std::string& text) { return text.ends_with('?'); });
    return has_undefined ? output + "  ? marks an undefined value\n" : output;
}

/// Memory is untyped, so this returns the type of the latest instruction that wrote `region`, or else of the first that
/// writes or copies it.
DType infer_element_type(const DebugPosition& position, const MemoryRegion& region) {
    std::optional<DType> type;
    for (InstructionRef ref{position.block, 0}; ref.index < position.get_block().instructions.size(); ++ref.index) {
        const RecordedInstruction& entry = position.get_launch()[ref];
        if (type && !position.is_issued(ref)) break;
        if (!entry.type || (type && !position.is_started(ref))) continue;
        for (RecordedAccess access : position.get_block().get_accesses(entry)) {
            if (!type && is_dma(entry.pipe)) access.mode = AccessMode::Write;
            if (region.is_written_by(access)) type = entry.type;
        }
    }
    return type.value_or(DType::U8);
}

/// Returns the buffer or tensor with the longest name that is a prefix of `text`, since names may contain brackets.
std::pair<std::string, MemoryRegion> find_named_region(const DebugPosition& position, std::string_view text) {
    std::pair<std::string, MemoryRegion> longest_match;
    const auto match_name = [&](const std::string& name, MemoryRegion region) {
        const bool is_complete_name =
            text.starts_with(name) && (text == name || std::strchr("+[@", text[name.size()]) != nullptr);
        if (is_complete_name && name.size() > longest_match.first.size()) longest_match = {name, region};
    };
    const int64_t ub_bytes = position.get_launch().ub_bytes;
    for (const Buffer& buffer : position.get_block().buffers) {
        match_name(buffer.name, {MemorySpace::UB, kNone, std::min<int64_t>(buffer.begin, ub_bytes),
                                 std::min<int64_t>(buffer.begin + buffer.bytes, ub_bytes)});
    }
    for (uint32_t index = 0; const Tensor& tensor : position.get_launch().tensors) {
        const MemoryRegion full_region{MemorySpace::GM, index++, 0, static_cast<int64_t>(tensor.bytes)};
        match_name(tensor.name, full_region);
        match_name("gm:" + tensor.name, full_region);
    }
    match_name("ub", {MemorySpace::UB, kNone, 0, ub_bytes});
    if (longest_match.first.empty())
        throw support::BadInput(fmt::format("'{}' names no buffer or tensor; 'info buffers' lists them", text));
    return longest_match;
}

uint64_t count_elements(const ElementRange& elements) {
    return (elements.region.end - elements.region.begin) / get_element_size(elements.type);
}

void truncate_range(ElementRange& elements, uint64_t max_count) {
    elements.region.end =
        elements.region.begin + std::min(max_count, count_elements(elements)) * get_element_size(elements.type);
}

std::string format_index_range(const std::string& name, uint64_t first_index, uint64_t count) {
    return count == 1 ? fmt::format("{}[{}]", name, first_index)
                      : fmt::format("{}[{}:{}]", name, first_index, first_index + count);
}

std::string get_register_name(RegisterId id) {
    if (id == kNoRegister) return "unwritten";
    if (id < kFirstWritable) return "constant";
    if (id < kFirstScratch) return id == kCompareRegister ? "cmpmask" : fmt::format("s{}", id - kCompareRegister);
    return id < kFirstAllocated ? fmt::format("t{}", id - kFirstScratch) : fmt::format("r{}", id - kFirstAllocated);
}

struct RegisterUse {
    DType type;
    bool is_mask;
};

/// Infers the type of the register that `ops[writer_index]` writes. A load or a shuffle specifies only the element
/// width, so its type comes from the next instruction that reads the register.
RegisterUse infer_register_use(std::span<const RegisterOp> ops, size_t writer_index) {
    const RegisterOp& op = ops[writer_index];
    if (op.get_dataflow_kind() == DataflowKind::Compare || op.get_dataflow_kind() == DataflowKind::MaskOfScalars ||
        op.get_dataflow_kind() == DataflowKind::MaskOfBits)
        return {op.type, true};
    for (const RegisterOp& next_op : ops.subspan(writer_index + 1)) {
        if (next_op.mask == op.dst) return {next_op.type, true};
        const bool is_untyped =
            accesses_memory(op.get_dataflow_kind()) || op.get_dataflow_kind() == DataflowKind::Shuffle;
        if (is_untyped && (next_op.a == op.dst || next_op.b == op.dst) && !accesses_memory(next_op.get_dataflow_kind()))
            return {next_op.get_dataflow_kind() == DataflowKind::Cast ? next_op.get_cast_source_type() : next_op.type,
                    false};
        if (next_op.dst == op.dst) break;
    }
    return {op.type, false};
}

std::map<RegisterId, RegisterUse> collect_written_registers(const DebugPosition& position) {
    if (position.get_program() == nullptr)
        throw support::BadInput("registers hold values only within a vector function; 'stepi' enters the next");
    const std::vector<RegisterOp>& ops = position.get_program()->ops;
    std::map<RegisterId, RegisterUse> uses;
    for (size_t i = position.executed_op_count; i-- > 0;) {
        if (ops[i].dst != kNoRegister && !uses.contains(ops[i].dst)) uses[ops[i].dst] = infer_register_use(ops, i);
    }
    return uses;
}

/// Formats a mask register as one digit per lane.
std::string format_mask(const std::vector<TrackedByte>& bytes, DType type) {
    std::string text;
    for (size_t offset = 0; offset < bytes.size(); offset += get_element_size(type)) {
        if (offset > 0 && offset / get_element_size(type) % kElementsPerLine == 0) text += ' ';
        if (bytes[offset].state == TrackedByte::kUndefined) text += '?';
        else text += bytes[offset].value != 0 ? '1' : '0';
    }
    return text;
}

std::string format_register_summary(const VectorFunctionReplay& replay, RegisterId id, RegisterUse use) {
    const std::vector<TrackedByte> bytes = replay.read_register(id);
    if (use.is_mask) return fmt::format("  {:4} mask     {}\n", get_register_name(id), format_mask(bytes, use.type));
    const std::vector<std::string> texts = format_elements(bytes, use.type);
    const auto undefined_count =
        std::ranges::count_if(texts, [](const std::string& text) { return text.ends_with('?'); });
    return fmt::format(
        "  {:4} {:8} {} ...{}\n", get_register_name(id), get_name(use.type),
        fmt::join(std::span(texts).first(kElementsPerLine), " "),
        undefined_count == 0 ? "" : fmt::format(" ({} of {} lanes undefined)", undefined_count, texts.size()));
}

std::string format_ub_address(const Block& block, uint64_t pointer) {
    const uint32_t offset = get_ub_offset(pointer);
    const uint32_t index = get_ub_buffer_id(pointer) - (kAnonymousBuffer + 1);
    if (index >= block.buffers.size()) return fmt::format("[ub+{:#x}]", offset);
    return fmt::format("[{}{:+}]", block.buffers[index].name,
                       static_cast<int64_t>(offset - block.buffers[index].begin));
}

}  // namespace

DType parse_element_type(std::string_view name) {
    if (name == "float") return DType::F32;
    if (name == "half") return DType::F16;
    if (const auto type = find_dtype_by_name(name.ends_with("_t") ? name.substr(0, name.size() - 2) : name))
        return *type;
    throw support::BadInput(fmt::format("'{}' is not a type, such as float32, bfloat16 or uint8", name));
}

ElementRange ElementRange::parse_range(const DebugPosition& position, std::string_view text,
                                       std::optional<DType> type) {
    auto [name, full_region] = find_named_region(position, text);
    static const std::regex syntax(R"((?:\+(\w+))?(?:\[(\w+)(?::(\w+))?\])?(?:@(\w+))?)");
    const std::string suffix(text.substr(name.size()));
    std::smatch match;
    if (!std::regex_match(suffix, match, syntax))
        throw support::BadInput(
            fmt::format("cannot read '{}'; write NAME, NAME[3], NAME[3:8] or NAME+BYTES@COUNT", text));
    const auto parse_group = [&](int group_index) { return parse_unsigned_integer(match.str(group_index)); };
    if (match[1].matched) {
        full_region.begin +=
            static_cast<int64_t>(std::min<uint64_t>(parse_group(1), full_region.end - full_region.begin));
        name += '+' + match.str(1);
    }
    ElementRange elements{name, type.value_or(infer_element_type(position, full_region)),
                          match[2].matched ? parse_group(2) : 0, full_region, !match[2].matched && !match[4].matched};
    const uint64_t total_count = count_elements(elements);
    uint64_t count = elements.is_entire_range ? total_count : 1;
    if (match[3].matched) count = parse_group(3) - elements.first_index;
    if (match[4].matched) count = parse_group(4);
    if (count == 0 || elements.first_index >= total_count || count > total_count - elements.first_index)
        throw support::BadInput(fmt::format("'{}' is empty or out of range: {} has {} elements of {}", text, name,
                                            total_count, get_name(elements.type)));
    elements.region.begin += static_cast<int64_t>(elements.first_index * get_element_size(elements.type));
    truncate_range(elements, count);
    return elements;
}

std::string format_values(const DebugPosition& position, ElementRange elements) {
    const uint64_t count = count_elements(elements);
    truncate_range(elements, elements.is_entire_range ? 32 : 4096);
    const std::vector<std::string> texts = format_elements(read_memory(position, elements.region), elements.type);
    const std::string title = format_index_range(elements.name, elements.first_index, texts.size());
    if (count == 1) return fmt::format("{} = {} ({})\n", title, texts[0], get_name(elements.type));
    return fmt::format("{}, {}{}\n{}", title, get_name(elements.type),
                       texts.size() < count ? fmt::format(", of {} elements", count) : "",
                       format_table(texts, elements.first_index));
}

std::string format_writers(const DebugPosition& position, const ElementRange& elements) {
    constexpr size_t kMaxLineCount = 32;
    constexpr uint64_t kMaxElementCount = 1U << 18U;
    ElementRange shown_elements = elements;
    truncate_range(shown_elements, kMaxElementCount);
    const std::vector<TrackedByte> bytes = read_memory(position, shown_elements.region);
    const Recording& launch = position.get_launch();
    const auto get_first_byte = [&](uint64_t element) {
        return bytes[element * get_element_size(shown_elements.type)];
    };
    std::string text;
    uint64_t end = 0;
    for (size_t line_count = 0; end < count_elements(shown_elements) && line_count < kMaxLineCount; ++line_count) {
        const uint64_t begin = end;
        const TrackedByte first_byte = get_first_byte(begin);
        while (end < count_elements(shown_elements) && get_first_byte(end).writer == first_byte.writer &&
               get_first_byte(end).location_index == first_byte.location_index)
            ++end;
        text += format_index_range(shown_elements.name, shown_elements.first_index + begin, end - begin) + ": ";
        if (!first_byte.writer) {
            text += "not written in this launch so far\n";
            continue;
        }
        const RecordedInstruction& entry = launch[first_byte.writer];
        text += fmt::format("{} on {} of {}, ", describe_instruction(launch, first_byte.writer), get_name(entry.pipe),
                            format_core(launch, first_byte.writer.block));
        if (first_byte.location_index != kNone &&
            launch.locations[first_byte.location_index].line != launch.get_location(entry).line)
            text += fmt::format("by the store at {}, ", launch.locations[first_byte.location_index].to_string());
        if (!position.is_finished(first_byte.writer)) text += "still running\n";
        else
            text += fmt::format(
                "at cycle {}\n",
                position.history.events[position.history.get_event_indices(first_byte.writer).finish].cycle);
    }
    return end < count_elements(elements) ? text + fmt::format("and {} more elements\n", count_elements(elements) - end)
                                          : text;
}

std::string format_value_change(const DebugPosition& position, ElementRange elements) {
    const InstructionRef writer = position.get_last_event().ref;
    const int64_t width = get_element_size(elements.type);
    int64_t lowest_address = elements.region.end;
    for (const RecordedAccess& access :
         position.get_launch().blocks[writer.block].get_accesses(position.get_launch()[writer])) {
        if (elements.region.is_written_by(access)) lowest_address = std::min(lowest_address, access.get_begin_offset());
    }
    const int64_t skipped_count = std::max<int64_t>(lowest_address - elements.region.begin, 0) / width;
    elements.region.begin += skipped_count * width;
    truncate_range(elements, kElementsPerLine);
    const auto format_values_after = [&](uint32_t event_count) {
        return format_elements(read_memory({position.history, event_count, 0, writer.block}, elements.region),
                               elements.type);
    };
    return fmt::format(
        "  {}\n    old: {}\n    new: {}\n",
        format_index_range(elements.name, elements.first_index + skipped_count, count_elements(elements)),
        fmt::join(format_values_after(position.executed_event_count - 1), " "),
        fmt::join(format_values_after(position.executed_event_count), " "));
}

std::string format_register_op(const DebugPosition& position) {
    const std::vector<RegisterOp>& ops = position.get_program()->ops;
    const RegisterOp& op = ops[position.executed_op_count - 1];
    const Block& block = position.get_launch().blocks[position.get_last_event().ref.block];
    std::vector<std::string> operands;
    for (const RegisterId id : {op.a, op.b}) {
        if (id != kNoRegister) operands.push_back(get_register_name(id));
    }
    if (accesses_memory(op.get_dataflow_kind())) {
        operands.push_back(format_ub_address(block, op.operand));
    } else if (op.has_flag(Operation::kScalar) && op.get_width() <= sizeof(uint64_t)) {
        const uint64_t bits =
            block.functions[position.get_launch()[position.get_last_event().ref].function].scalars[op.operand];
        std::vector<TrackedByte> bytes(op.get_width());
        for (size_t i = 0; i < bytes.size(); ++i) bytes[i].value = bits >> (8 * i);
        operands.push_back(format_element(bytes, op.type));
    }
    if (const int leading_byte_count = get_constant_masks().get_leading_bytes(op.mask, op.get_width());
        op.mask != kNoRegister && leading_byte_count != kVectorBytes)
        operands.push_back(leading_byte_count < 0 ? "mask " + get_register_name(op.mask)
                                                  : fmt::format("first {} lanes", leading_byte_count / op.get_width()));
    std::string text = fmt::format("{}{} {}\n", op.dst == kNoRegister ? "" : get_register_name(op.dst) + " = ",
                                   get_opcode_info(op.code).name, fmt::join(operands, ", "));
    if (op.dst == kNoRegister) return text;
    try {
        return text + format_register_summary(VectorFunctionReplay(position), op.dst,
                                              infer_register_use(ops, position.executed_op_count - 1));
    } catch (const support::BadInput& error) {
        return text + fmt::format("  {}\n", error.what());
    }
}

std::string format_registers(const DebugPosition& position) {
    const auto uses = collect_written_registers(position);
    const VectorFunctionReplay replay(position);
    std::string text;
    for (const auto& [id, use] : uses) text += format_register_summary(replay, id, use);
    return text.empty() ? "the function has written no register yet\n" : text;
}

std::optional<std::string> format_register(const DebugPosition& position, std::string_view name,
                                           std::optional<DType> type) {
    if (position.get_program() == nullptr) return std::nullopt;
    for (const auto& [id, use] : collect_written_registers(position)) {
        if (get_register_name(id) != name) continue;
        const std::vector<TrackedByte> bytes = VectorFunctionReplay(position).read_register(id);
        const DType display_type = type.value_or(use.type);
        if (use.is_mask)
            return fmt::format("{}, a mask for {}\n  {}\n", name, get_name(display_type),
                               format_mask(bytes, display_type));
        return fmt::format("{}, {}\n{}", name, get_name(display_type),
                           format_table(format_elements(bytes, display_type), 0));
    }
    return std::nullopt;
}

}  // namespace davsim::stepper
