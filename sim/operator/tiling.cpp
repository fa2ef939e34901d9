#include "sim/operator/tiling.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "sim/operator/element_types.h"

namespace davsim::operators {
namespace {

std::string format_field_element(const uint8_t* bytes, const TilingField& field) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes, std::min(field.size, 8U));
    if (field.kind == TilingField::kFloat) {
        const auto format_float = [](auto value) {
            return std::isfinite(value) ? fmt::format("{}", value) : fmt::format("\"{}\"", value);
        };
        return field.size == 4 ? format_float(std::bit_cast<float>(static_cast<uint32_t>(bits)))
                               : format_float(std::bit_cast<double>(bits));
    }
    const uint32_t unused_bit_count = 64 - 8 * std::min(field.size, 8U);
    return field.kind == TilingField::kSigned
               ? std::to_string(static_cast<int64_t>(bits << unused_bit_count) >> unused_bit_count)
               : std::to_string(bits);
}

}  // namespace

Tiling::Tiling(const OperatorNode& node, const std::vector<TilingField>& recorded_fields)
    : key(node.tiling_key),
      block_count(node.block_count),
      workspace_bytes(std::accumulate(node.workspaces, node.workspaces + node.workspace_count, uint64_t{0})),
      ub_bytes(node.ub_bytes),
      has_batch_mode(node.schedule_mode == 1),
      data_byte_count(std::min((node.data.GetDataSize() + 7) / 8 * 8, node.data.GetCapacity())) {
    if (ub_bytes == 0) {
        uint64_t capacity = 0;
        get_host_platform().GetLocalMemSize(fe::LocalMemType::UB, capacity);
        ub_bytes = capacity;
    }
    const auto* const start = static_cast<const uint8_t*>(node.data.GetData());
    data.assign(start, start + node.data.GetCapacity());
    // The tiling function may use several structs for the same buffer. The last field recorded for a byte takes
    // precedence.
    std::vector<bool> is_byte_covered(node.data.GetDataSize());
    for (auto field = recorded_fields.rbegin(); field != recorded_fields.rend(); ++field) {
        const size_t offset = reinterpret_cast<uintptr_t>(field->address) - reinterpret_cast<uintptr_t>(start);
        const size_t byte_count = field->size * std::max(field->count, 1U);
        if (offset > is_byte_covered.size() || byte_count > is_byte_covered.size() - offset) continue;
        const auto first = is_byte_covered.begin() + static_cast<ptrdiff_t>(offset);
        if (std::count(first, first + static_cast<ptrdiff_t>(byte_count), true) > 0) continue;
        std::fill_n(first, byte_count, true);
        fields_.push_back({*field, offset});
    }
    std::ranges::sort(fields_, {}, &Field::offset);
    if (fields_.empty() && !is_byte_covered.empty())
        fields_.push_back(
            {{"words", TilingField::kUnsigned, 4, static_cast<uint32_t>((is_byte_covered.size() + 3) / 4)}, 0});
}

std::string Tiling::format_field_value(const Field& field) const {
    if (field.count == 0) return format_field_element(&data[field.offset], field);
    std::vector<std::string> elements;
    for (size_t i = 0; i < field.count; ++i)
        elements.push_back(format_field_element(&data[field.offset + i * field.size], field));
    return fmt::format("[{}]", fmt::join(elements, ","));
}

void Tiling::apply_overrides(const TilingOverrides& overrides, std::vector<std::string>& notes) {
    const auto add_override_note = [&](std::string_view name, const auto& previous_value) {
        notes.push_back(fmt::format("the case overrides {}, which tiling had set to {}", name, previous_value));
    };
    if (overrides.key) {
        add_override_note("the tiling key", key);
        key = *overrides.key;
    }
    if (overrides.block_count) {
        add_override_note("the number of blocks", block_count);
        block_count = *overrides.block_count;
    }
    if (!overrides.fields) return;
    std::vector<std::string_view> names;
    for (const Field& field : fields_) names.emplace_back(field.name);
    overrides.fields->reject_unknown_keys(names);
    for (const auto& [name, value] : overrides.fields->get_members()) {
        const Field& field = *std::ranges::find(fields_, name, &Field::name);
        add_override_note(name, format_field_value(field));
        const std::vector<support::JsonValue> numbers = field.count == 0 ? std::vector{value} : value.get_elements();
        if (numbers.size() > std::max(field.count, 1U))
            value.throw_error(fmt::format("accepts at most {} numbers", field.count));
        for (size_t i = 0; i < numbers.size(); ++i)
            runtime::store_number(&data[field.offset + i * field.size], get_field_dtype(field), numbers[i]);
    }
}

diagnostics::TilingSummary Tiling::make_summary() const {
    diagnostics::TilingSummary summary{key, block_count, workspace_bytes, ub_bytes};
    for (const Field& field : fields_) summary.fields.emplace_back(field.name, format_field_value(field));
    return summary;
}

}  // namespace davsim::operators
