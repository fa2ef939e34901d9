// `davsim cc` replaces the vendor's compiler in a project's own build, so it parses a compiler's command line.
#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <boost/algorithm/string.hpp>
#include <cstring>

#include "sim/compiler/compilation_database.h"
#include "sim/compiler/compile_error.h"
#include "sim/compiler/devkit.h"
#include "sim/compiler/toolchain.h"
#include "sim/operator/build_files.h"
#include "sim/operator/kernel_build.h"
#include "sim/operator/kernel_settings.h"
#include "sim/support/process.h"
#include "tools/davsim/commands.h"

namespace davsim {
namespace {

constexpr std::string_view kUsage = R"(usage: davsim cc [OPTIONS] FILE... [-c] -o OUTPUT

Compiles and links as a compiler does. The executable runs its kernels on davsim, checked.
  --soc=NAME               the chip; else --npu-arch=ARCH or --cce-aicore-arch=ARCH-vec, else the 950
  -xc++                    the sources are plain host code; -xcce and -xasc, the default, allow kernels
  --cce-auto-sync=on|off, --cce-no-dcache-flush, --cce-ftz=BOOL, --cce-use-fast-math=BOOL
                           as for the vendor's compiler
  --devkit=DIR             compile against the library of this asc-devkit checkout
  --unit-test              for an operator's CPU unit test: tikicpulib.h and ICPU_RUN_KF
  --with=DIR               an additional source root for a unit test's includes
  --compile-commands=FILE  add each source to a compilation database
)";

/// Code that is prepended to each source.
constexpr std::string_view kStartupCode = R"code(#include "davsim/runtime.h"
#define DAVSIM_BUILD_OPTIONS (::davsim::BuildOptions{{ {}, {}, {}, {} }})
__attribute__((constructor(101))) static void davsim_start_object() {{
    const auto options = DAVSIM_BUILD_OPTIONS;
    davsim_start(R"soc({})soc", {});
}}
)code";

constexpr std::string_view kDevkitStartupCode = R"code(
__attribute__((constructor(102))) static void davsim_start_devkit() {{ davsim_set_devkit(R"path({})path"); }}
)code";

struct CompileRequest {
    Arguments inputs;  ///< sources, object files and linker options, in order
    Arguments flags;
    Arguments dialect_flags;   ///< flags that the precompiled prelude must also be compiled with
    Arguments kernel_options;  ///< options of the vendor's compiler, for KernelSettings
    std::string output;
    std::optional<std::string> soc, architecture, dependency_file, dependency_target;
    std::vector<fs::path> source_roots;
    std::optional<fs::path> compilation_database, devkit;
    bool is_compile_only = false;
    bool is_unit_test = false;
    bool is_host_only = false;
};

bool has_any_prefix(const std::string& argument, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return argument.starts_with(prefix); });
}

/// Whether `argument` affects only warnings, the vendor's code generation, or checks that davsim performs itself.
bool is_ignored_option(const std::string& argument) {
    return (argument.starts_with("-W") && !argument.starts_with("-Wl,")) ||
           (argument.starts_with("-O") && argument != "-O0") ||
           has_any_prefix(argument,
                          {"-MD", "-MMD", "-fPI", "-fpi", "-fsanitize", "--sanitizer", "--asc-aicore-lang",
                           "--enable-simt", "--gcc-toolchain", "-Xhost-", "--cce-fatobj-link", "--cce-enable-print"});
}

/// Whether `directory` holds davsim's headers, which are already system headers, or asc-devkit's, which they replace.
bool is_api_include_directory(const fs::path& directory) {
    return fs::weakly_canonical(directory) == compiler::get_header_directories()[0] ||
           fs::exists(directory / "c_api/asc_simd.h") || fs::exists(directory / "include/c_api/asc_simd.h");
}

constexpr const char* kDefaultStandard = "-std=c++17";

/// The headers need C++17 at least. `option` is a `-std=` option, whose choice of GNU extensions is kept.
std::string raise_to_cpp17(const std::string& option) {
    if (option.contains("++2")) return option;
    return option.starts_with("-std=gnu") ? "-std=gnu++17" : kDefaultStandard;
}

/// `target` is a value of --cce-aicore-arch: an architecture, then `-vec` or `-cube` unless it means both kinds of
/// core.
std::string get_vector_architecture(const std::string& target) {
    if (!target.ends_with("-vec"))
        throw Unsupported(fmt::format("--cce-aicore-arch={}: code that runs on cube cores", target));
    return target.substr(0, target.rfind('-'));
}

CompileRequest parse_compile_request(const Arguments& arguments) {
    CompileRequest request;
    std::string standard = kDefaultStandard;
    for (auto next_argument = arguments.begin(); next_argument != arguments.end();) {
        const std::string argument = *next_argument++;
        std::string value;
        // Matches `option` and stores its value in `value`. The value is attached to the option, with or without '=',
        // or is the next argument.
        const auto consume_option = [&](std::string_view option) {
            if (!argument.starts_with(option) ||
                (option[1] == '-' && argument != option && argument[option.size()] != '='))
                return false;
            if (argument == option && next_argument == arguments.end())
                throw support::BadInput(fmt::format("{} needs a value", option));
            value = argument == option ? *next_argument++ : argument.substr(option.size() + (option[1] == '-' ? 1 : 0));
            return true;
        };
        if (argument == "-c") request.is_compile_only = true;
        else if (argument == "--unit-test") request.is_unit_test = true;
        else if (argument == "--verbose") spdlog::set_level(spdlog::level::debug);
        else if (argument == "-dc")
            throw Unsupported("-dc: device functions that are compiled separately from their kernel");
        else if (consume_option("--soc")) request.soc = value;
        else if (consume_option("--npu-arch")) request.architecture = value;
        else if (consume_option("--devkit")) request.devkit = compiler::resolve_devkit(value);
        else if (consume_option("--cce-aicore-arch")) request.architecture = get_vector_architecture(value);
        else if (consume_option("--with")) request.source_roots.push_back(fs::absolute(value));
        else if (consume_option("--compile-commands"))
            request.compilation_database = compiler::prepare_compilation_database(value);
        else if (consume_option("-o")) request.output = value;
        else if (consume_option("-MF")) request.dependency_file = value;
        else if (consume_option("-MT")) request.dependency_target = value;
        else if (consume_option("-I") || consume_option("-isystem") || consume_option("-iquote"))
            request.flags.push_back("-I" + fs::absolute(value).string());
        else if (consume_option("-include"))
            request.flags.insert(request.flags.end(),
                                 {"-include", fs::exists(value) ? fs::absolute(value).string() : value});
        else if (consume_option("-D"))
            (value.starts_with("_GLIBCXX") ? request.dialect_flags : request.flags).push_back("-D" + value);
        else if (consume_option("-U")) request.flags.push_back("-U" + value);
        else if (consume_option("-l") || consume_option("-L")) request.inputs.push_back(argument.substr(0, 2) + value);
        else if (consume_option("-x")) request.is_host_only = value == "c++";
        else if (is_ignored_option(argument)) continue;
        else if (argument == "-mllvm" && consume_option("-mllvm")) request.kernel_options.push_back(value);
        else if (has_any_prefix(argument, {"-mllvm", "--cce-", "--asc-"})) request.kernel_options.push_back(argument);
        // -static-libstdc++ and -static-libgcc would add a second C++ runtime beside the one that libdavsim uses.
        else if (argument.starts_with("-static-lib")) spdlog::warn("{} has no effect here", argument);
        else if (argument.starts_with("-std=")) standard = raise_to_cpp17(argument);
        else if (has_any_prefix(argument, {"-O0", "-g", "-f", "-m"}) && !argument.starts_with("-fuse-ld"))
            request.flags.push_back(argument);
        else request.inputs.push_back(argument);
    }
    std::erase_if(request.flags, [](const std::string& flag) {
        return flag.starts_with("-I") && is_api_include_directory(flag.substr(2));
    });
    for (const std::string& input : request.inputs) {
        if (request.output.empty() && request.is_compile_only && !input.starts_with('-'))
            request.output = fs::path(input).filename().replace_extension(".o");
        if (std::error_code ignored_error; fs::equivalent(input, request.output, ignored_error))
            throw support::BadInput(fmt::format("-o {} would overwrite an input; choose another name", request.output));
    }
    if (request.output.empty()) request.output = "a.out";
    if (standard != kDefaultStandard) request.dialect_flags.push_back(standard);
    return request;
}

/// Returns the directory of the operator that contains `file`, if any.
std::optional<fs::path> find_operator_directory(const fs::path& file) {
    for (fs::path directory = fs::absolute(file).lexically_normal().parent_path(); directory.has_relative_path();
         directory = directory.parent_path()) {
        if (fs::is_directory(directory / "op_kernel") && fs::is_directory(directory / "op_host") &&
            !directory.native().ends_with("/tests/ut"))
            return directory;
    }
    return std::nullopt;
}

/// Whether the user has chosen the auto-sync setting, and so accepts build files that davsim cannot resolve.
bool has_auto_sync_option(const CompileRequest& request) {
    return std::ranges::any_of(request.kernel_options,
                               [](const std::string& option) { return option.starts_with("--cce-auto-sync"); });
}

/// Compiles `file` to an object file. A unit test uses its operator's include paths and build settings.
compiler::BuildArtifact compile_file(const CompileRequest& request, const fs::path& file) {
    if (request.is_host_only && !request.is_unit_test)
        return compiler::compile_plain_source(file, request.dialect_flags, request.flags);
    const std::string soc = request.soc.value_or(request.architecture.value_or("950"));
    const platform::Platform platform = platform::load_platform(soc);
    compiler::TranslationUnit source{
        file, request.is_unit_test ? "davsim/unit_test_prelude.h" : "davsim/program_prelude.h", "", request.flags};
    std::optional<operators::OperatorProject> project;
    operators::KernelSettings settings;
    if (const auto directory = find_operator_directory(file); directory && request.is_unit_test) {
        diagnostics::Report report;
        project.emplace(*directory, platform.identity, request.source_roots, true, report);
        settings = operators::resolve_kernel_settings(project->build_files, "", has_auto_sync_option(request), report);
        for (const std::string& note : report.notes) spdlog::info("{}", note);
        for (const diagnostics::Finding& warning : report.findings) spdlog::warn("{}", warning.message.to_string());
        source.locate_header = project->roots.make_locator(true);
        source.flags.append_range(settings.flags);
        source.flags.append_range(project->roots.make_kernel_flags());
    }
    source.compilation_database = request.compilation_database;
    source.devkit = request.devkit;
    if (request.is_unit_test) source.flags.emplace_back("-D__CCE_KT_TEST__");
    for (const std::string& option : request.kernel_options) {
        if (!operators::apply_command_line_option(option, settings))
            throw Unsupported(fmt::format("the option {}, which may change values or ordering", option));
    }
    const machine::SubnormalMode subnormals = settings.get_subnormal_mode();
    source.preamble = fmt::format(kStartupCode, settings.auto_sync.is_enabled, settings.cache_flush.is_enabled,
                                  subnormals.keeps_in_simd, subnormals.keeps_in_simt,
                                  platform::is_platform_path(soc) ? fs::absolute(soc).string() : platform.name,
                                  request.is_unit_test ? "nullptr" : "&options");
    if (request.devkit) source.preamble += fmt::format(kDevkitStartupCode, request.devkit->string());
    if (request.is_unit_test) source.preamble += operators::generate_type_id_macros();
    try {
        return compiler::compile_object(source, platform, request.dialect_flags);
    } catch (const compiler::CompileError& error) {
        // Most tests define their own tiling structs, so the host library is built only after an unknown type error.
        if (!project || !error.has_error(compiler::ErrorKind::UnknownType)) throw;
    }
    source.preamble += operators::generate_tiling_structs(*project, source, platform);
    return compiler::compile_object(source, platform, request.dialect_flags);
}

/// Returns a make rule for `target`. The davsim executable is listed instead of its headers and its compiler pass.
std::string format_dependency_rule(const std::string& target, std::vector<fs::path> inputs) {
    inputs.push_back(support::get_resource_directory() / "davsim");
    const auto escape_path = [](std::string path) {
        for (const auto& [from, to] : {std::pair(" ", "\\ "), {"#", "\\#"}, {"$", "$$"}})
            boost::replace_all(path, from, to);
        return path;
    };
    std::string rule = escape_path(target) + ':';
    for (const fs::path& input : inputs) {
        if (fs::is_regular_file(input)) rule += " \\\n  " + escape_path(input);
    }
    return rule + '\n';
}

bool is_source_file(const std::string& argument) {
    const std::string extension = fs::path(argument).extension();
    return !argument.starts_with('-') && (extension == ".asc" || extension == ".cce" || extension == ".cpp" ||
                                          extension == ".cc" || extension == ".cxx");
}

[[noreturn]] void exec_command(Arguments command) {
    execvp(command[0].c_str(), support::make_argv(command).data());
    throw support::BadInput(fmt::format("cannot run {}: {}", command[0], std::strerror(errno)));
}

}  // namespace

support::ExitStatus handle_cc_command(const Arguments& arguments) {
    if (arguments.empty()) throw support::BadInput(fmt::format("no file\n{}", kUsage));
    if (arguments[0] == "--help" || arguments[0] == "-h") return fmt::print("{}", kUsage), support::ExitStatus::Pass;
    // With --instead-of, davsim is a compiler launcher: it compiles unit tests, and runs the original compiler for all
    // other files.
    auto first_argument = arguments.begin();
    if (arguments[0] == "--instead-of" && arguments.size() > 1) {
        if (std::ranges::count(arguments, "--unit-test") == 0) exec_command({first_argument + 1, arguments.end()});
        first_argument = std::find_if(first_argument + 1, arguments.end(),
                                      [](const std::string& argument) { return argument.starts_with('-'); });
    }
    const CompileRequest request = parse_compile_request({first_argument, arguments.end()});

    if (request.is_compile_only) {
        Arguments files = request.inputs;
        std::erase_if(files, [](const std::string& argument) { return argument.starts_with('-'); });
        if (files.size() != 1) throw support::BadInput("-c needs exactly one source");
        const compiler::BuildArtifact object = compile_file(request, files[0]);
        support::write_file(request.output, support::read_file(object.file));
        if (request.dependency_file)
            support::write_file(
                *request.dependency_file,
                format_dependency_rule(request.dependency_target.value_or(request.output), object.inputs));
        return support::ExitStatus::Pass;
    }
    const std::string library_directory = support::get_resource_directory() / "lib64";
    Arguments command = {compiler::get_llvm_tool_path("clang++"),
                         compiler::get_gcc_install_option(),
                         "-fuse-ld=lld",
                         "-o",
                         request.output,
                         "-L" + library_directory};
    for (const std::string& input : request.inputs)
        command.push_back(is_source_file(input) ? compile_file(request, input).file.string() : input);
    command.insert(command.end(), {"-ldavsim", "-Xlinker", "-rpath", "-Xlinker", library_directory});
    // A sanitized libdavsim expects the sanitizers' runtime in the executable.
    if (*DAVSIM_SANITIZERS != '\0') command.emplace_back(DAVSIM_SANITIZERS);
    const support::ProcessResult link_result = support::run_command(command);
    if (!link_result.is_success()) throw support::BadInput("the program does not link\n" + link_result.output);
    return support::ExitStatus::Pass;
}

}  // namespace davsim
