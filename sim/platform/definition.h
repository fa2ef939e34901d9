// A platform's parameters after inheritance, before their types and ranges are checked.
#pragma once

#include <map>
#include <set>

#include "sim/platform/vendor_file.h"
#include "sim/support/json_file.h"

namespace davsim::platform {

/// The key prefix of the parameters that hold the vendor's entries, as in "vendor.AICoreSpec.l1_size".
constexpr std::string_view kVendorPrefix = "vendor.";

struct ParameterDefinition {
    support::JsonValue value;
    std::string provenance;
    /// The name of the platform that defines the parameter.
    std::string defining_platform;
};

struct PlatformDefinition {
    fs::path file;
    /// The platform's name, followed by its aliases.
    std::vector<std::string> names;
    std::map<std::string, ParameterDefinition> parameters;
    /// The shipped platforms hold only the commonly queried entries of these sections of the vendor's file.
    std::set<std::string> partial_sections = {"AICoreintrinsicDtypeMap", "VectorCoreintrinsicDtypeMap", "DtypeMKN"};
};

/// Returns the value of "version.NpuArch". Throws BadInput if it is missing or not an integer.
uint32_t get_architecture(const VendorFile& file);

/// Replaces the name and parameters of `definition`, the shipped platform of the same architecture, with those of
/// `file`.
void apply_vendor_file(const VendorFile& file, PlatformDefinition& definition);

/// Returns the key of the parameter that sets the vendor's `entry` ("section.key"), or an empty string if none does.
std::string_view find_parameter_for_entry(std::string_view entry);

}  // namespace davsim::platform
