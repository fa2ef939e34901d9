#include "sim/compiler/api_index.h"

#include <format>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/compiler/compiler.h"

namespace davsim::compiler {
namespace {

bool is_internal_name(std::string_view name) { return name.contains("davsim") || name.starts_with("DAVSIM"); }

}  // namespace

const std::set<std::string>& get_vendor_names() {
    static const std::set<std::string> names = [] {
        std::istringstream stream(support::read_file(support::get_resource_directory() / "vendor_names.txt"));
        return std::set<std::string>(std::istream_iterator<std::string>(stream), {});
    }();
    return names;
}

ApiIndex build_api_index(const platform::Platform& platform) {
    const fs::path headers = get_header_directories().front();
    std::set<std::string> header_files;
    for (const fs::directory_entry& header : fs::recursive_directory_iterator(headers)) {
        if (support::has_extension(header, ".h")) header_files.insert(header.path());
    }
    std::vector<std::string> arguments = {headers};
    arguments.append_range(header_files);
    TranslationUnit source{headers / "davsim/program_prelude.h", "", "", {}};
    // kernel_operator.h does not include these.
    for (const char* header : {"basic_api/c/asc_simd.h", "simt_api/cooperative_groups.h", "intrinsics/intrinsics.h"})
        source.epilogue += std::format("#include \"{}\"\n", header);
    const nlohmann::json listing = nlohmann::json::parse(run_query(source, platform, "davsim_api", arguments));

    ApiIndex api_index = {{"assert", {{"a macro"}}}};
    for (const std::string name : listing.at("macros")) api_index[name] = {{"a macro"}};
    for (const nlohmann::json& declaration : listing.at("declarations")) {
        // The vendor's API includes math functions of the C library.
        if (const std::string name = declaration.at("name");
            declaration.at("is_system") == false || get_vendor_names().contains(name))
            api_index[name].push_back({declaration.at("text"), declaration.at("is_modeled")});
    }
    std::erase_if(api_index, [](const auto& entry) { return is_internal_name(entry.first); });
    return api_index;
}

}  // namespace davsim::compiler
