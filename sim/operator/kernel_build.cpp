#include "sim/operator/kernel_build.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include "sim/compiler/module.h"
#include "sim/operator/element_types.h"
#include "sim/operator/generated_structs.h"
#include "sim/operator/host_library.h"
#include "sim/operator/kernel_metadata_scan.h"
#include "sim/operator/registry.h"
#include "sim/operator/template_key.h"

namespace davsim::operators {
namespace {

/// A word starts at an uppercase letter that follows a non-uppercase character or precedes a lowercase letter:
/// "AvgPool3DGrad" becomes "avg_pool3_d_grad".
std::string to_snake_case(const std::string& name) {
    std::string result;
    for (size_t i = 0; i < name.size(); ++i) {
        const auto is_uppercase = [&](size_t index) {
            return std::isupper(static_cast<unsigned char>(name[index])) != 0;
        };
        if (i > 0 && is_uppercase(i) &&
            (!is_uppercase(i - 1) || std::islower(static_cast<unsigned char>(name[i + 1])) != 0))
            result += '_';
        result += name[i];
    }
    return boost::to_lower_copy(result);
}

std::string generate_operand_macros(const OperatorCall& call) {
    std::string text = generate_type_id_macros();
    const auto define_macros = [&](const Operand& operand, const std::string& suffix) {
        if (operand.tensors.empty()) return;
        const CallTensor& tensor = operand.tensors[0];
        const ge::DataType type = *tensor.dtype;
        text += fmt::format("#define DTYPE_{0} {1}\n#define ORIG_DTYPE_{0} {2}\n#define FORMAT_{0} {3}\n",
                            boost::to_upper_copy(operand.get_name()) + suffix, get_kernel_type_name(type),
                            static_cast<int>(type), static_cast<int>(tensor.format));
    };
    for (const Operand& input : call.inputs) define_macros(input, "");
    for (const Operand& output : call.outputs)
        define_macros(output, call.find_input_by_name(output.get_name()) != nullptr ? "_REF" : "");
    text += fmt::format("#define DETERMINISTIC_MODE {:d}\n", call.is_deterministic);
    return text + "#define HIGH_PERFORMANCE 1\n#include \"davsim/operator.h\"\n";
}

/// Generates the definition of DAVSIM_TILING_STRUCT. The preprocessor evaluates the conditions in `metadata`, and
/// `default_struct` applies if none is true.
std::string generate_tiling_struct_macro(const support::Json& metadata,
                                         const std::optional<std::string>& default_struct) {
    std::string text = "#if 0\n";
    for (const support::Json& pair : metadata.at("keyed_structs")) {
        if (pair.size() == 2)
            text += fmt::format("#elif {}\n#define DAVSIM_TILING_STRUCT {}\n",
                                boost::erase_all_copy(pair[0].get<std::string>(), "\""), pair[1].get<std::string>());
    }
    return text + fmt::format("#else\n#define DAVSIM_TILING_STRUCT {}\n#endif\n",
                              default_struct.value_or("no_tiling_struct_is_registered"));
}

diagnostics::Finding make_missing_kernel_finding(uint64_t key, const diagnostics::Message& reason) {
    return diagnostics::make_finding(make_message<rule::kTilingMissingKernel>({{"key", key}, {"reason", reason}}));
}

}  // namespace

std::string generate_type_id_macros() {
#define DAVSIM_DEFINE(name, number, ...) "#define " #name " " #number "\n#define C_" #name " " #number "\n"
    return DAVSIM_DATA_TYPES(DAVSIM_DEFINE) DAVSIM_FORMATS(DAVSIM_DEFINE);
#undef DAVSIM_DEFINE
}

std::string generate_tiling_structs(const OperatorProject& project, const compiler::TranslationUnit& source,
                                    const platform::Platform& platform) {
    static const fs::path first_directory = project.build_files.get_directory();
    if (first_directory != project.build_files.get_directory())
        throw support::BadInput("compile the tests of different operators separately, with -c");
    set_host_platform(platform);
    const compiler::SharedObject loaded_library(
        build_host_library(project, {}, false, source.compilation_database).file);
    const GeneratedStructs structs;
    const support::Json metadata = scan_kernel_metadata(source, platform, structs.get_struct_names());
    std::set<std::string> defined_names = metadata.at("defined");
    std::string text;
    for (const auto& [type, definition] : get_host_registry().definitions) {
        const auto struct_name = structs.find_registered_struct(type, 0);
        if (!struct_name || defined_names.contains(*struct_name) ||
            !is_same_name(type, first_directory.filename().string()))
            continue;
        text += structs.generate_definition(*struct_name, defined_names) +
                fmt::format("using DAVSIM_TILING_STRUCT = {};\n", *struct_name);
    }
    for (const std::string name : metadata.at("named")) text += structs.generate_definition(name, defined_names);
    return text;
}

KernelBuilder::KernelBuilder(const OperatorProject& project, const std::string& type, const ops::OpAICoreConfig& config,
                             const platform::Platform& platform, const runtime::Options& options,
                             diagnostics::Report& report)
    : platform_(platform),
      settings_(resolve_kernel_settings(project.build_files, type, options.auto_sync.has_value(), report)) {
    const auto get_setting = [&](const std::string& key) {
        const auto entry = config.settings.find(key);
        return entry != config.settings.end() ? entry->second : to_snake_case(type);
    };
    function_name_ = get_setting("opInterface.value");
    source_ = {.file = resolve_entry_file(project.build_files, type, get_setting("opFile.value") + ".cpp", report),
               .prelude = "davsim/kernel_prelude.h",
               .epilogue = "",
               .flags = settings_.flags,
               .locate_header = project.roots.make_locator(true),
               .compilation_database = options.compilation_database,
               .devkit = options.devkit};
    source_.flags.append_range(options.compiler_flags);
    source_.flags.append_range(project.roots.make_kernel_flags());
}

uint64_t KernelBuilder::find_first_tiling_key(const OperatorCall& call) const {
    compiler::TranslationUnit source = source_;
    source.preamble = generate_operand_macros(call);
    const support::Json metadata = scan_kernel_metadata(source, platform_, GeneratedStructs().get_struct_names());
    if (!metadata.at("template_key").empty()) return compute_first_selected_key(metadata.at("template_key"));
    return metadata.at("keys").empty() ? 0 : evaluate_key_constant(metadata.at("keys")[0]);
}

std::variant<fs::path, diagnostics::Finding> KernelBuilder::compile_kernel(const OperatorCall& call, uint64_t key,
                                                                           std::vector<std::string>& notes) const {
    const GeneratedStructs structs;
    compiler::TranslationUnit source = source_;
    source.preamble = generate_operand_macros(call);
    const support::Json metadata = scan_kernel_metadata(source, platform_, structs.get_struct_names());
    std::optional<std::string> tiling_struct_name = metadata.contains("default_struct")
                                                        ? std::optional<std::string>(metadata["default_struct"])
                                                        : structs.find_registered_struct(call.type, key);

    std::string entry = function_name_;
    if (const support::Json& markers = metadata.at("template_key"); !markers.empty()) {
        const std::optional<UnpackedKey> unpacked = unpack_key(markers, key);
        if (!unpacked) return make_missing_kernel_finding(key, make_message<note::kKeyNotDeclared>());
        std::vector<std::string> values;
        std::vector<std::string> assignments;
        for (const auto& [name, value, is_type] : unpacked->arguments) {
            values.emplace_back(is_type ? get_kernel_type_name(static_cast<ge::DataType>(value))
                                        : std::to_string(value));
            assignments.push_back(name + '=' + values.back());
        }
        if (!unpacked->is_selected)
            return make_missing_kernel_finding(key, make_message<note::kKeyNotSelected>(
                                                        {{"arguments", fmt::to_string(fmt::join(assignments, ", "))}}));
        for (const std::string& token : find_unparsable_selections(markers))
            notes.push_back(fmt::format(
                "ASCENDC_TPL_SEL lists '{}', which is not a number; the vendor's build drops it too", token));
        notes.push_back(fmt::format("the tiling key encodes {}", fmt::join(assignments, ", ")));
        source.preamble += generate_type_from_id_template();
        entry += fmt::format("<{}>", fmt::join(values, ", "));
        if (unpacked->tiling_struct) tiling_struct_name = unpacked->tiling_struct;
    } else if (const std::vector<std::string> keys = metadata.at("keys");
               !keys.empty() && metadata.at("reads_key") == false) {
        if (std::ranges::count(keys, key, evaluate_key_constant) == 0)
            return make_missing_kernel_finding(
                key, make_message<note::kKeyNotTested>({{"keys", fmt::to_string(fmt::join(keys, ", "))}}));
    }

    source.preamble +=
        fmt::format("#define TILING_KEY_VAR {}UL\n", key) + generate_tiling_struct_macro(metadata, tiling_struct_name);
    std::set<std::string> defined_names = metadata.at("defined");
    for (const std::string name : metadata.at("named"))
        source.preamble += structs.generate_definition(name, defined_names);
    source.preamble += structs.generate_definition(tiling_struct_name.value_or(""), defined_names);
    // Operators such as floor share their name with a function of the C library.
    if (dlsym(RTLD_DEFAULT, entry.c_str()) != nullptr) {
        source.preamble += fmt::format("#define {0}(...) {0}_kernel(__VA_ARGS__)\n", entry);
        entry += "_kernel";
    }
    source.epilogue =
        fmt::format("\nextern \"C\" const davsim::Entry davsim_entry = davsim::EntryOf<&{}>::kEntry;\n", entry);
    return davsim::compiler::compile_shared_object(source, platform_);
}

}  // namespace davsim::operators
