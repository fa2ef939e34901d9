#include "sim/compiler/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <format>
#include <set>

#include "sim/compiler/compilation_database.h"
#include "sim/compiler/compile_error.h"
#include "sim/compiler/devkit.h"
#include "sim/compiler/extensions.h"
#include "sim/compiler/toolchain.h"
#include "sim/support/errors.h"

namespace davsim::compiler {
namespace {

using ArgumentList = std::vector<std::string>;
using NameSet = std::set<std::string>;

ArgumentList operator+(ArgumentList a, const ArgumentList& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

fs::path get_include_directory() { return get_header_directories()[0]; }

ArgumentList make_common_command(const std::vector<fs::path>& header_directories = get_header_directories()) {
    const std::string include = get_include_directory();
    ArgumentList command = {DAVSIM_CLANG, get_gcc_install_option(), "-std=c++17", "-gline-tables-only", "-fPIC",
                            "-fno-plt", "-fvisibility-inlines-hidden", "-fno-semantic-interposition",
                            // The optimizer must not exploit undefined behavior that the chip tolerates.
                            "-fno-strict-aliasing", "-fno-strict-return", "-fwrapv", "-fno-finite-loops",
                            "-fno-delete-null-pointer-checks", "-fsigned-char", "-ffp-contract=off", "-Xclang",
                            "-ffloat16-excess-precision=none", "-Xclang", "-fbfloat16-excess-precision=none",
                            "-fno-builtin-printf", "-w", "-Wno-missing-template-arg-list-after-template-kw",
                            "-Wno-c++11-narrowing", "-ferror-limit=8", "-fdebug-prefix-map=" + include + "=<davsim>",
                            "-fdebug-compilation-dir=/"};
    for (const fs::path& directory : header_directories) command.insert(command.end(), {"-isystem", directory});
    return command;
}

/// Loads the plugin's passes, and has Clang emit the checks that the plugin converts. The driver is bypassed for those,
/// so that it links no sanitizer runtime. A trailing array of more than one element is not a flexible array member.
ArgumentList make_plugin_flags() {
    return {"-fpass-plugin=" + get_plugin_path().string(),
            "-fno-discard-value-names",
            "-fstrict-flex-arrays=1",
            "-Xclang",
            "-fsanitize=array-bounds,return",
            "-Xclang",
            "-fsanitize-recover=array-bounds"};
}

ArgumentList make_base_command(const TranslationUnit& source, const platform::Platform& platform) {
    const DevkitSettings library =
        source.devkit ? prepare_devkit(*source.devkit, platform) : DevkitSettings{get_header_directories(), {}};
    ArgumentList arguments = make_common_command(library.header_directories) + library.flags +
                             ArgumentList{"-O1", fmt::format("-D__NPU_ARCH__={}", platform.identity.npu_arch),
                                          fmt::format("-DDAVSIM_UB_BYTES={}", platform.ub_bytes)};
    for (const std::string& macro : platform.identity.macros) arguments.push_back("-D" + macro);
    return arguments + make_extension_flags(platform);
}

/// Runs the compiler on `source`, which the plugin rewrites. Returns the paths that the result depends on.
std::vector<fs::path> compile_source(const TranslationUnit& source, ArgumentList command, const fs::path& output,
                                     const NameSet& host_device_overloads = {}) {
    ScratchFiles scratch(output);
    const auto add_loader_option = [&](std::string_view name, const auto& value) {
        command.push_back(make_plugin_argument(kSourceLoader, fmt::format("{}={}", name, value)));
    };
    if (!source.epilogue.empty()) add_loader_option("epilogue", scratch.add_file(source.epilogue).string());
    if (std::ranges::contains(source.flags, "-D__CCE_KT_TEST__")) add_loader_option("unit_test", 1);
    for (const std::string& name : host_device_overloads) add_loader_option("overload", name);
    command = command + ArgumentList{"-include", scratch.add_file(source.preamble)} + source.flags +
              ArgumentList{"-x", "c++", fs::absolute(source.file).lexically_normal()};
    std::vector<fs::path> inputs;
    if (source.locate_header) {
        serve_header_requests(source.locate_header, ArgumentList(command), [&](int socket) {
            add_loader_option("locator", socket);
            inputs = run_compiler(command, output);
        });
    } else {
        inputs = run_compiler(command, output);
    }
    std::erase_if(inputs, [&, target = fs::weakly_canonical(scratch.get_directory())](const fs::path& input) {
        return input.native().starts_with(scratch.get_directory().native()) || input.parent_path() == target;
    });
    return inputs;
}

/// davsim's own version stands for the header locator's.
ArgumentList make_cache_key(const TranslationUnit& source, const ArgumentList& command) {
    return command + source.flags +
           ArgumentList{fs::absolute(source.file).lexically_normal(),
                        source.preamble,
                        source.epilogue,
                        get_compiler_version(),
                        get_davsim_version(),
                        get_file_version(get_plugin_path())};
}

BuildArtifact precompile_header(const ArgumentList& base, const std::string& header) {
    const ArgumentList command = base + ArgumentList{"-Xclang", "-fno-pch-timestamp", "-fpch-instantiate-templates",
                                                     "-x",      "c++-header",         get_include_directory() / header};
    return get_or_build(command + ArgumentList{get_compiler_version(), get_file_version(get_plugin_path())}, ".pch",
                        [&](const fs::path& output) { return run_compiler(command, output); });
}

/// Compiles `source`, and retries after three kinds of error that davsim itself causes.
/// Delayed template parsing lets a template see later declarations, such as an operator's `namespace ReduceMin`. If
/// that makes a name ambiguous, the retry disables it.
/// The vendor's compiler allows a host and a device function with the same signature. The retry renames the device
/// function.
/// The intrinsics have common global names, such as `Mode`, and their scope in the vendor's compiler is unknown. If the
/// source declares one too, the retry renames it with a macro, which does not affect the precompiled prelude.
std::vector<fs::path> compile_with_retries(const TranslationUnit& source, const ArgumentList& command,
                                           const fs::path& output, const NameSet& host_device_overloads = {}) {
    constexpr const char* kNoDelayedParsing = "-fno-delayed-template-parsing";
    try {
        return compile_source(source, command, output, host_device_overloads);
    } catch (const CompileError& error) {
        NameSet extended_overloads = host_device_overloads;
        ArgumentList renames;
        for (const SourceError& source_error : error.errors) {
            const std::string rename = std::format("-D{0}={0}_", source_error.subject);
            if (source_error.kind == ErrorKind::IntrinsicNameConflict && !std::ranges::contains(command, rename))
                renames.push_back(rename);
            if (source_error.kind == ErrorKind::HostDeviceRedefinition) extended_overloads.insert(source_error.subject);
        }
        if (extended_overloads != host_device_overloads || !renames.empty())
            return compile_with_retries(source, command + renames, output, extended_overloads);
        if (!error.has_error(ErrorKind::AmbiguousName) ||
            std::ranges::contains(command, std::string_view(kNoDelayedParsing)))
            throw;
        return compile_with_retries(source, command + ArgumentList{kNoDelayedParsing}, output, host_device_overloads);
    }
}

/// The prelude's headers are omitted from the inputs, because the path of the precompiled prelude changes with them.
BuildArtifact compile_with_prelude(const TranslationUnit& source, const ArgumentList& base,
                                   const BuildArtifact& prelude, const ArgumentList& output_flags,
                                   std::string_view extension) {
    // Template parsing is delayed so that an uninstantiated template may use names that davsim does not model.
    const ArgumentList command =
        base +
        ArgumentList{"-fdelayed-template-parsing", "-include-pch", prelude.file, "-Xclang", "-fno-validate-pch"} +
        make_plugin_flags() + output_flags;
    return get_or_build(make_cache_key(source, command), extension, [&](const fs::path& output) {
        std::vector<fs::path> inputs = compile_with_retries(source, command, output);
        std::erase_if(inputs, [&](const fs::path& input) { return std::ranges::count(prelude.inputs, input) > 0; });
        return inputs;
    });
}

/// Also compiles the probe, which fails unless each hook matches a function of the library.
BuildArtifact precompile_devkit(const TranslationUnit& source, const ArgumentList& base) {
    try {
        BuildArtifact prelude = precompile_header(base, source.prelude);
        compile_with_prelude({get_include_directory() / "devkit/probe.asc", "", "", {}}, base, prelude,
                             {"-c", "-emit-llvm"}, ".bc");
        return prelude;
    } catch (const CompileError& error) {
        throw Unsupported(
            fmt::format("this revision of the library in {}\n{}", source.devkit->string(), error.compiler_output));
    }
}

BuildArtifact build_artifact(const TranslationUnit& source, const ArgumentList& base, const ArgumentList& output_flags,
                             std::string_view extension) {
    add_compile_command(source, base);
    const BuildArtifact prelude =
        source.devkit ? precompile_devkit(source, base) : precompile_header(base, source.prelude);
    return compile_with_prelude(source, base, prelude, output_flags, extension);
}

/// Host code runs for microseconds, so it is not optimized. It is written for GCC, so errors that only Clang reports
/// are disabled.
ArgumentList make_host_command() {
    return make_common_command() + ArgumentList{"-O0",
                                                "-ffunction-sections",
                                                "-fdata-sections",
                                                "-Wno-non-pod-varargs",
                                                "-Wno-reserved-user-defined-literal",
                                                "-Wno-invalid-constexpr",
                                                "-Wno-register",
                                                "-Wno-address-of-temporary"};
}

constexpr const char* kHostPrelude = "davsim/host_prelude.h";

}  // namespace

fs::path compile_shared_object(const TranslationUnit& source, const platform::Platform& platform) {
    const ArgumentList output_flags = {"-shared", "-fuse-ld=lld", "-Wl,-Bsymbolic"};
    return build_artifact(source, make_base_command(source, platform), output_flags, ".so").file;
}

BuildArtifact compile_object(const TranslationUnit& source, const platform::Platform& platform,
                             const std::vector<std::string>& dialect_flags) {
    return build_artifact(source, make_base_command(source, platform) + dialect_flags, {"-c"}, ".o");
}

BuildArtifact compile_plain_source(const fs::path& file, const std::vector<std::string>& dialect_flags,
                                   const std::vector<std::string>& flags) {
    const TranslationUnit source{file, "", "", flags};
    const ArgumentList command = make_common_command() + dialect_flags + ArgumentList{"-c"};
    return get_or_build(make_cache_key(source, command), ".o",
                        [&](const fs::path& output) { return compile_source(source, command, output); });
}

std::string run_query(const TranslationUnit& source, const platform::Platform& platform, const std::string& query,
                      const std::vector<std::string>& arguments) {
    // -E makes the driver run one job with an output file, and -plugin replaces the job's action.
    ArgumentList command =
        make_base_command(source, platform) + ArgumentList{"-E", "-Xclang", "-plugin", "-Xclang", query};
    for (const std::string& argument : arguments) command.push_back(make_plugin_argument(query, argument));
    const BuildArtifact artifact = get_or_build(make_cache_key(source, command), ".txt", [&](const fs::path& output) {
        return compile_source(source, command, output);
    });
    return support::read_file(artifact.file);
}

BuildArtifact compile_for_host(const fs::path& file, const std::vector<std::string>& flags,
                               const HeaderLocator& locate_header,
                               const std::optional<fs::path>& compilation_database) {
    return build_artifact({file, kHostPrelude, "", flags, "", locate_header, compilation_database}, make_host_command(),
                          {"-c"}, ".o");
}

fs::path get_host_prelude() { return precompile_header(make_host_command(), kHostPrelude).file; }

}  // namespace davsim::compiler
