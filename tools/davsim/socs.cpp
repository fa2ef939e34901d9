#include <fmt/format.h>

#include "sim/platform/platform.h"
#include "tools/davsim/commands.h"

namespace davsim {

support::ExitStatus handle_socs_command(const Arguments& arguments) {
    const CommandLine command_line(arguments, "davsim socs [NAME]", po::options_description("Options"));
    for (const std::string& name : command_line.get_operands()) {
        const platform::Platform platform = platform::load_platform(name);
        fmt::print("{}\n", platform.name);
        for (const platform::PlatformParameter& parameter : platform.parameters)
            fmt::print("  {:36} {:14} {}\n", parameter.key, parameter.value, parameter.provenance);
    }
    if (!command_line.get_operands().empty()) return support::ExitStatus::Pass;

    constexpr std::string_view kRowFormat = "{:20} {:>4} {:>5} {:>5} {:>6}  {}\n";
    fmt::print(kRowFormat, "SoC", "arch", "cores", "MHz", "UB KiB", "also called");
    for (const platform::Platform& platform : platform::load_shipped_platforms()) {
        fmt::print(kRowFormat, platform.name, platform.identity.npu_arch, platform.vector_core_count,
                   platform.clock_mhz, platform.ub_bytes / 1024, fmt::join(platform.aliases, ", "));
    }
    return support::ExitStatus::Pass;
}

}  // namespace davsim
