#include "sim/runtime/program.h"

#include <fmt/core.h>
#include <unistd.h>

#include "sim/compiler/compiler.h"
#include "sim/compiler/module.h"
#include "sim/runtime/acl/runtime.h"
#include "sim/runtime/isolate.h"
#include "sim/support/process.h"

namespace davsim::runtime {

diagnostics::Report run_program(const ProgramCase& program, const platform::Platform& platform,
                                const Options& options) {
    const fs::path& file = program.file;
    const fs::path library = compiler::compile_shared_object({.file = file,
                                                              .prelude = "davsim/program_prelude.h",
                                                              .epilogue = "",
                                                              .flags = options.compiler_flags,
                                                              .compilation_database = options.compilation_database,
                                                              .devkit = options.devkit},
                                                             platform);
    return run_in_isolated_process(platform, options, [&](Device& device) -> int {
        acl::attach_device(device);
        auto* const main =
            reinterpret_cast<int (*)(int, char**, char**)>(compiler::SharedObject(library).find_symbol("main"));
        if (main == nullptr)
            throw support::BadInput(fmt::format("{} has no main; a bare kernel needs a case file", file.string()));
        std::vector<std::string> arguments = program.arguments;
        arguments.insert(arguments.begin(), file);
        std::vector<char*> argv = support::make_argv(arguments);
        // `noexcept` makes an exception that escapes `main` abort, as it would in a separate process.
        [&]() noexcept { std::exit(main(static_cast<int>(arguments.size()), argv.data(), environ)); }();
        return 0;
    });
}

}  // namespace davsim::runtime
