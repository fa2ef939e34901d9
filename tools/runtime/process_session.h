// libdavsim: provides the setup and reporting of `davsim run` to an executable that runs as its own process.
#pragma once

#include "davsim/runtime.h"
#include "sim/runtime/device.h"
#include "tools/davsim/command_line.h"

namespace davsim::embedded {

class ProcessSession {
public:
    /// Reads its options from the DAVSIM_OPTIONS environment variable. Throws BadInput.
    explicit ProcessSession(const std::string& soc);

    /// Returns the instance that `davsim_start` created. It is never destroyed, since the program's destructors may use
    /// it.
    static ProcessSession& get_current();

    /// Throws BadInput if an earlier object file was compiled for another `soc`, or Unsupported if with other
    /// `options`.
    void register_object_file(const std::string& soc, const BuildOptions* options);
    void set_devkit(const char* checkout) { report_.devkit = checkout; }
    runtime::Device& get_device() { return *device_; }
    const runtime::Options& get_options() const { return options_; }
    /// Returns and clears the message of the first failure since the previous call, if any.
    std::optional<std::string> take_failure() { return std::exchange(failure_, {}); }
    /// Prints the report, writes the requested output files and returns the process's exit status.
    support::ExitStatus finish_run(int exit_code);

private:
    void handle_partial_report(const diagnostics::Report& partial_report);

    const std::string soc_;
    const CommandLine command_line_;
    const session::CommonSettings settings_;
    runtime::Options options_;
    platform::Platform platform_;
    std::optional<BuildOptions> build_options_;
    std::optional<runtime::Device> device_;
    diagnostics::Report report_;
    std::optional<std::string> failure_;
};

}  // namespace davsim::embedded
