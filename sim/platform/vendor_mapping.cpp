// The mapping between the entries of the vendor's .ini files and davsim's platform parameters, in both directions.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>
#include <nlohmann/json.hpp>

#include "sim/platform/definition.h"
#include "sim/platform/platform.h"
#include "sim/support/errors.h"

namespace davsim::platform {
namespace {

struct EntryMapping {
    std::string_view entry;
    std::string_view parameter;
    std::string (*format_value)(const Platform&);
};

template <auto kMember>
std::string format_member(const Platform& platform) {
    return std::format("{}", platform.*kMember);
}

/// Every entry is required, and entries that set the same parameter must be equal.
constexpr auto kEntryMappings = std::to_array<EntryMapping>({
    {"version.SoC_version", "name", format_member<&Platform::name>},
    {"version.Short_SoC_version", "identity.short_name",
     [](const Platform& platform) { return platform.identity.short_name; }},
    {"version.NpuArch", "identity.npu_arch",
     [](const Platform& platform) { return std::to_string(platform.identity.npu_arch); }},
    {"SoCInfo.vector_core_cnt", "chip.vector_cores", format_member<&Platform::vector_core_count>},
    {"SoCInfo.cube_core_cnt", "chip.cube_cores", format_member<&Platform::cube_core_count>},
    {"SoCInfo.ai_core_cnt", "chip.cube_cores", format_member<&Platform::cube_core_count>},
    {"SoCInfo.l2_size", "chip.l2_bytes", format_member<&Platform::l2_bytes>},
    {"SoCInfo.memory_size", "chip.memory_bytes", format_member<&Platform::memory_bytes>},
    {"VectorCoreSpec.vec_freq", "chip.clock_mhz", format_member<&Platform::clock_mhz>},
    {"VectorCoreSpec.ub_size", "core.ub_bytes", format_member<&Platform::ub_bytes>},
    {"AICoreSpec.ub_size", "core.ub_bytes", format_member<&Platform::ub_bytes>},
});

/// Returns the entry as a number if it is one, and otherwise as a string. The result's errors name `entry`.
support::JsonValue parse_entry(const VendorFile& file, const std::string& entry) {
    const auto found = file.entries.find(entry);
    if (found == file.entries.end() || !found->second)
        throw support::BadInput(std::format("{}: the key '{}' is missing", file.path.string(), entry));
    const std::string& text = *found->second;
    const char* const end = text.data() + text.size();
    support::Json value = text;
    if (int64_t integer = 0; std::from_chars(text.data(), end, integer) == std::from_chars_result{end, {}})
        value = integer;
    else if (double number = 0;
             std::from_chars(text.data(), end, number) == std::from_chars_result{end, {}} && std::isfinite(number))
        value = number;
    return support::JsonValue(support::Json::object({{entry, value}}), file.path).at(entry);
}

double parse_positive_entry(const VendorFile& file, const std::string& entry) {
    const support::JsonValue value = parse_entry(file, entry);
    if (value.get_number() <= 0) value.throw_error("must be above 0");
    return value.get_number();
}

/// Sets the bandwidths. A calibrated platform's fitted bandwidth is kept if `file` has the same nominal value.
void apply_bandwidths(const VendorFile& file, PlatformDefinition& definition) {
    const auto should_keep_fitted_value = [&](const std::string& entry) {
        return definition.parameters.at("timing.calibrated").value.get_bool() &&
               definition.parameters.at(std::string(kVendorPrefix) + entry).value.get_json() ==
                   parse_entry(file, entry).get_json();
    };
    const auto set_from_rate = [&](const std::string& parameter, const std::string& rate,
                                   const std::string& core_count) {
        const double bandwidth = parse_positive_entry(file, rate) * parse_positive_entry(file, core_count) *
                                 parse_positive_entry(file, "VectorCoreSpec.vec_freq") / 1000;
        definition.parameters.at(parameter) = {support::JsonValue(std::llround(bandwidth), file.path),
                                               std::format("assumed: {} x cores x clock, from {}", rate, file.source),
                                               definition.names[0]};
    };

    const std::string memory_entry = "SoCInfo.memory_bandwidth";
    if (!file.entries.contains(memory_entry) || !file.entries.at(memory_entry)) {
        set_from_rate("chip.memory_gb_per_s", "VectorCoreMemoryRates.ddr_rate", "SoCInfo.vector_core_cnt");
        definition.parameters.erase(std::string(kVendorPrefix) + memory_entry);
    } else if (!should_keep_fitted_value(memory_entry)) {
        definition.parameters.at("chip.memory_gb_per_s") = {parse_entry(file, memory_entry), file.source,
                                                            definition.names[0]};
    }
    if (const std::string l2_entry = "AICoreMemoryRates.l2_rate"; !should_keep_fitted_value(l2_entry))
        set_from_rate("chip.l2_gb_per_s", l2_entry, "SoCInfo.cube_core_cnt");
}

void apply_mapped_entries(const VendorFile& file, PlatformDefinition& definition) {
    std::map<std::string_view, std::string> first_entries;
    for (const EntryMapping& mapping : kEntryMappings) {
        const support::JsonValue value = parse_entry(file, std::string(mapping.entry));
        const auto [first, is_first] = first_entries.emplace(mapping.parameter, mapping.entry);
        if (!is_first && value.get_json() != parse_entry(file, first->second).get_json())
            value.throw_error(std::format("must equal '{}'", first->second));
        if (mapping.parameter == "name") definition.names = {value.get_string()};
        else if (is_first)
            definition.parameters.at(std::string(mapping.parameter)) = {value, file.source, definition.names[0]};
    }
    std::string build_name = definition.parameters.at("identity.short_name").value.get_string();
    std::ranges::transform(build_name, build_name.begin(),
                           [](unsigned char character) { return std::tolower(character); });
    definition.parameters.at("identity.build_name").value = support::JsonValue(build_name, file.path);
}

void apply_other_entries(const VendorFile& file, PlatformDefinition& definition) {
    for (const auto& [entry, text] : file.entries) {
        if (!find_parameter_for_entry(entry).empty()) continue;
        const std::string section = entry.substr(0, entry.find('.'));
        // The file's own table replaces the inherited excerpt.
        if (definition.partial_sections.erase(section) > 0) {
            const std::string prefix = std::format("{}{}.", kVendorPrefix, section);
            std::erase_if(definition.parameters,
                          [&](const auto& parameter) { return parameter.first.starts_with(prefix); });
        }
        const auto inherited = definition.parameters.extract(std::string(kVendorPrefix) + entry);
        if (!text) continue;
        const support::JsonValue value = parse_entry(file, entry);
        if (inherited && inherited.mapped().value.get_json().is_number() && value.get_number() < 0)
            value.throw_error("must not be negative");
        definition.parameters.emplace(std::string(kVendorPrefix) + entry,
                                      ParameterDefinition{value, file.source, definition.names[0]});
    }
}

}  // namespace

uint32_t get_architecture(const VendorFile& file) { return parse_entry(file, "version.NpuArch").get_integer(1, 99999); }

void apply_vendor_file(const VendorFile& file, PlatformDefinition& definition) {
    definition.file = file.path;
    apply_mapped_entries(file, definition);
    apply_bandwidths(file, definition);
    apply_other_entries(file, definition);
}

std::string_view find_parameter_for_entry(std::string_view entry) {
    const auto* const mapping = std::ranges::find(kEntryMappings, entry, &EntryMapping::entry);
    return mapping == kEntryMappings.end() ? "" : mapping->parameter;
}

VendorSections get_vendor_sections(const Platform& platform) {
    VendorSections sections;
    const auto add_entry = [&](std::string_view entry, const std::string& value) {
        const size_t dot = entry.find('.');
        sections[std::string(entry.substr(0, dot))][std::string(entry.substr(dot + 1))] = value;
    };
    for (const auto& [entry, value] : platform.vendor_entries) add_entry(entry, value);
    for (const EntryMapping& mapping : kEntryMappings) add_entry(mapping.entry, mapping.format_value(platform));
    return sections;
}

}  // namespace davsim::platform
