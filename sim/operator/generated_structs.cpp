#include "sim/operator/generated_structs.h"

#include <fmt/core.h>

#include "sim/operator/element_types.h"
#include "sim/operator/registry.h"

namespace davsim::operators {

using optiling::TilingDef;

GeneratedStructs::GeneratedStructs() {
    for (const auto& [registration_name, factory] : get_host_registry().tiling_classes)
        collect_definitions(*definitions_by_registration_.emplace(registration_name, factory()).first->second);
}

void GeneratedStructs::collect_definitions(const TilingDef& definition) {
    definitions_by_name_.emplace(definition.GetTilingClassName(), &definition);
    for (const TilingDef::Member& member : definition.get_members()) {
        if (member.nested_offset != 0) collect_definitions(definition.get_nested_object(member));
    }
}

std::vector<std::string> GeneratedStructs::get_struct_names() const {
    std::vector<std::string> names;
    for (const auto& [name, definition] : definitions_by_name_) names.push_back(name);
    return names;
}

std::optional<std::string> GeneratedStructs::find_registered_struct(const std::string& type, uint64_t key) const {
    auto entry = definitions_by_registration_.find(fmt::format("{}_{}", type, key));
    if (entry == definitions_by_registration_.end()) entry = definitions_by_registration_.find(type);
    return entry == definitions_by_registration_.end() ? std::nullopt
                                                       : std::optional(entry->second->GetTilingClassName());
}

std::string GeneratedStructs::generate_definition(const std::string& name, std::set<std::string>& defined_names) const {
    if (!definitions_by_name_.contains(name) || !defined_names.insert(name).second) return "";
    const TilingDef& definition = *definitions_by_name_.at(name);
    std::string nested_definitions;
    std::string members;
    for (const TilingDef::Member& member : definition.get_members()) {
        const TilingField& field = member.field;
        const std::string type = member.nested_offset != 0
                                     ? definition.get_nested_object(member).GetTilingClassName()
                                     : std::string(get_kernel_type_name(to_host_type(get_field_dtype(field))));
        nested_definitions += generate_definition(type, defined_names);
        members += fmt::format("    {}{} {}{};\n", member.nested_offset != 0 ? "alignas(8) " : "", type, field.name,
                               field.count > 0 ? fmt::format("[{}]", field.count) : "");
    }
    return fmt::format("{}struct alignas(8) {} {{\n{}}};\n", nested_definitions, name, members);
}

}  // namespace davsim::operators
