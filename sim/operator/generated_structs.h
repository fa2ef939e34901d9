// Generates the kernel-side structs for the tiling data classes that the loaded host library has registered.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "host_api/tiling_data.h"

namespace davsim::operators {

class GeneratedStructs {
public:
    GeneratedStructs();

    std::vector<std::string> get_struct_names() const;
    std::optional<std::string> find_registered_struct(const std::string& type, uint64_t key) const;
    /// Generates the struct `name`, preceded by its nested structs. Skips the structs in `defined_names`, and adds the
    /// generated ones to it.
    std::string generate_definition(const std::string& name, std::set<std::string>& defined_names) const;

private:
    void collect_definitions(const optiling::TilingDef& definition);

    /// The TilingDef objects are never freed.
    std::map<std::string, const optiling::TilingDef*> definitions_by_registration_;
    std::map<std::string, const optiling::TilingDef*> definitions_by_name_;
};

}  // namespace davsim::operators
