// Stores the registrations that host code makes when its library is loaded, and the errors that it logs. A process
// loads at most one host library.
#pragma once

#include <map>

#include "host_api/op_def.h"
#include "host_api/tiling_data.h"
#include "sim/diagnostics/report.h"
#include "sim/platform/platform.h"

namespace davsim::operators {

struct HostRegistry {
    struct Definition {
        ops::OpDef* (*factory)(const char* type);
        RegistrationSite location;
    };
    struct LoggedError {
        diagnostics::Frame location;
        std::string text;
    };

    std::map<std::string, Definition> definitions;
    std::map<std::string, OperatorImplementation> implementations;
    std::map<std::string, optiling::TilingDef* (*)()> tiling_classes;
    std::vector<LoggedError> errors;
    /// The fields of every struct that host code has used as tiling data.
    std::vector<TilingField> tiling_fields;
};

HostRegistry& get_host_registry();

/// Sets the platform that host code's queries report, in both operators and programs.
void set_host_platform(const platform::Platform& platform);

diagnostics::FindingSite make_finding_site(const RegistrationSite& location, diagnostics::Message note);

}  // namespace davsim::operators
