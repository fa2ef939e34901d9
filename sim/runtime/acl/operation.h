// A runtime call, a launch or a memory access of host code, as a finding names it.
#pragma once

#include <string>
#include <vector>

#include "davsim/host_hooks.h"
#include "sim/diagnostics/report.h"

namespace davsim::runtime::acl {

struct HostOperation {
    /// Takes the sites from the calling thread's shadow stack.
    static HostOperation capture_call(std::string name);

    /// The innermost site, or null if the code was not compiled by davsim.
    const HostSite* get_site() const { return sites.empty() ? nullptr : sites.front(); }
    diagnostics::FindingSite make_finding_site(diagnostics::Message note) const;

    std::string name;
    std::vector<const HostSite*> sites;  ///< innermost first
};

}  // namespace davsim::runtime::acl
