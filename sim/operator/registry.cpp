#include "sim/operator/registry.h"

#include "sim/support/files.h"

namespace davsim::operators {

HostRegistry& get_host_registry() {
    static HostRegistry instance;
    return instance;
}

void set_host_platform(const platform::Platform& platform) {
    get_host_platform() = {platform::get_vendor_sections(platform), platform.partial_vendor_sections,
                           platform.vector_core_count};
}

diagnostics::FindingSite make_finding_site(const RegistrationSite& location, diagnostics::Message note) {
    diagnostics::FindingSite site;
    site.stack = {{support::format_path(fs::path(location.file).lexically_normal()), location.line, 1, ""}};
    site.note = std::move(note);
    return site;
}

}  // namespace davsim::operators

// The host API headers declare and call the following.
namespace davsim {

fe::PlatFormInfos& get_host_platform() {
    static fe::PlatFormInfos instance;
    return instance;
}

OperatorImplementation& get_implementation(const std::string& type) {
    return operators::get_host_registry().implementations[type];
}

void add_definition(const char* type, ops::OpDef* (*factory)(const char* type), RegistrationSite location) {
    operators::get_host_registry().definitions.insert({type, {factory, location}});
}

void add_tiling_class(const char* registration_name, optiling::TilingDef* (*factory)()) {
    operators::get_host_registry().tiling_classes.emplace(registration_name, factory);
}

void record_tiling_field(TilingField field) {
    operators::get_host_registry().tiling_fields.push_back(std::move(field));
}

}  // namespace davsim
