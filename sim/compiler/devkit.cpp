#include "sim/compiler/devkit.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <format>
#include <map>
#include <regex>
#include <set>
#include <sstream>
#include <utility>

#include "sim/compiler/cache.h"
#include "sim/compiler/includes.h"
#include "sim/support/errors.h"

namespace davsim::compiler {
namespace {

/// The search path of the vendor's build, in its order.
constexpr const char* kLibraryDirectories[] = {"impl/adv_api",
                                               "impl/basic_api",
                                               "impl/c_api",
                                               "impl/basic_api/reg_compute",
                                               "impl/simt_api",
                                               "impl/utils",
                                               "",
                                               "include",
                                               "include/adv_api",
                                               "include/basic_api",
                                               "include/aicpu_api",
                                               "include/c_api",
                                               "include/basic_api/reg_compute",
                                               "include/simt_api",
                                               "include/utils"};

/// File contents by relative path.
using GeneratedFiles = std::map<std::string, std::string>;

std::set<fs::path> list_public_headers(const fs::path& checkout) {
    std::set<fs::path> headers;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(checkout / "include")) {
        if (entry.path().native().ends_with(".h")) headers.insert(entry.path());
    }
    return headers;
}

/// The kernel's view of the tiling structs that the library's host headers define. The definitions are copied, and the
/// preprocessor expands them.
std::string generate_tiling_header(const std::set<fs::path>& headers) {
    std::string text = "#pragma once\n#include \"devkit/tiling_fields.h\"\n";
    std::set<std::string> defined_structs;
    for (const fs::path& header : headers) {
        if (!header.native().ends_with("tilingdata.h")) continue;
        std::istringstream lines(support::read_file(header));
        std::string name;
        for (std::string line; std::getline(lines, line);) {
            boost::trim(line);
            if (line.starts_with("BEGIN_TILING_DATA_DEF(")) {
                name = line.substr(line.find('(') + 1, line.find(')') - line.find('(') - 1);
                if (defined_structs.insert(name).second)
                    text += std::format("namespace AscendC::tiling {{ struct {} {{\n", name);
                else name.clear();
            } else if (!name.empty() && line.starts_with("TILING_DATA_FIELD_DEF")) {
                text += "DAVSIM_" + line + '\n';
            } else if (!name.empty() && line.starts_with("END_TILING_DATA_DEF")) {
                text += std::format("}}; }}\nusing AscendC::tiling::{};\n", std::exchange(name, ""));
            }
        }
    }
    return text;
}

std::string generate_version_header(const fs::path& checkout) {
    static const std::regex pattern(R"re(asc-devkit VERSION "((\d+)\.(\d+)\.(\d+)-?([^"]*))")re");
    const std::string text = support::read_file(checkout / "version.cmake");
    std::smatch match;
    if (!std::regex_search(text, match, pattern))
        throw Unsupported(std::format("{} gives no version of asc-devkit", (checkout / "version.cmake").string()));
    return std::format(R"(#pragma once
#define ASC_DEVKIT_VERSION_STR "{}"
#define ASC_DEVKIT_MAJOR {}
#define ASC_DEVKIT_MINOR {}
#define ASC_DEVKIT_PATCH {}
#define ASC_DEVKIT_PRERELEASE "{}"
#define ASC_DEVKIT_VERSION_NUM (ASC_DEVKIT_MAJOR * 10000000 + ASC_DEVKIT_MINOR * 100000 + ASC_DEVKIT_PATCH * 1000)
)",
                       match.str(1), match.str(2), match.str(3), match.str(4), match.str(5));
}

size_t count_common_suffix(std::string_view a, std::string_view b) {
    return std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
}

/// Adds a forwarding header for each name that an installed toolkit resolves. A host header forwards to davsim's, and
/// overrides the checkout's. A kernel header forwards to the checkout's file of that name, and stands for the symbolic
/// link that the vendor's installer creates.
void add_forwarding_headers(const std::set<fs::path>& headers, GeneratedFiles& files) {
    std::multimap<std::string, fs::path> headers_by_name;
    for (const fs::path& header : headers) headers_by_name.emplace(header.filename(), header);
    std::istringstream index(support::read_file(get_header_directories()[1] / "index.txt"));
    for (std::string spelling, target; index >> spelling >> target;) {
        if (target.starts_with("host_api/") || target.starts_with("acl/") || target.starts_with("version/")) {
            files.emplace("overrides/" + spelling, std::format("#include <{}>\n", target));
            continue;
        }
        const auto [first, last] = headers_by_name.equal_range(spelling.substr(spelling.rfind('/') + 1));
        const auto best = std::ranges::max_element(
            first, last, {}, [&](const auto& entry) { return count_common_suffix(entry.second.native(), spelling); });
        if (best == last) continue;
        const std::string path = best->second;
        if (target == "adv_api/matmul_helpers.h")
            files.emplace("overrides/" + spelling,
                          std::format("#define DAVSIM_MATMUL_HEADER \"{}\"\n#include <devkit/matmul.h>\n", path));
        else files.emplace("links/" + spelling, std::format("#include \"{}\"\n", path));
    }
}

/// The name of the directory depends on its contents, so an edit of the checkout changes each cache key that uses it.
fs::path generate_installed_headers(const fs::path& checkout) {
    const std::set<fs::path> headers = list_public_headers(checkout);
    GeneratedFiles files = {{"overrides/kernel_operator.h", "#include <devkit/prelude.h>\n"},
                            {"overrides/kernel_tiling/kernel_tiling.h", generate_tiling_header(headers)},
                            {"overrides/version/asc_devkit_version.h", generate_version_header(checkout)},
                            {"links/adv_api/kernel_tiling.h", "#include <kernel_tiling/kernel_tiling.h>\n"},
                            {"links/kernel_tiling.h", "#include <kernel_tiling/kernel_tiling.h>\n"}};
    add_forwarding_headers(headers, files);
    std::string contents;
    for (const auto& [name, text] : files) contents += name + '\0' + text + '\0';
    return get_or_create_cached_directory(std::format("devkit-{:016x}", std::hash<std::string>{}(contents)),
                                          [&](const fs::path& directory) {
                                              for (const auto& [name, text] : files)
                                                  support::write_file(directory / name, text);
                                          });
}

}  // namespace

fs::path resolve_devkit(const fs::path& directory) {
    for (const char* name : {"include/kernel_operator.h", "impl/basic_api", "version.cmake"}) {
        if (std::error_code error; !fs::exists(directory / name, error))
            throw support::BadInput(
                std::format("--devkit: {} is not a checkout of asc-devkit: it has no {}", directory.string(), name));
    }
    return fs::canonical(directory);
}

DevkitSettings prepare_devkit(const fs::path& checkout, const platform::Platform& platform) {
    const std::string implementation = std::format("impl/basic_api/dav_{}", platform.identity.npu_arch);
    if (!fs::is_directory(checkout / implementation))
        throw Unsupported(std::format("{} with --devkit {}: the checkout has no {}", platform.name, checkout.string(),
                                      implementation));
    const fs::path generated = generate_installed_headers(checkout);
    DevkitSettings settings{{generated / "overrides"}, {"-DDAVSIM_DEVKIT"}};
    for (const char* name : kLibraryDirectories)
        settings.header_directories.push_back(*name == '\0' ? checkout : checkout / name);
    settings.header_directories.append_range(std::array{generated / "links", get_header_directories()[0]});
    // The pass recognizes the library by this prefix. The rest of the checkout, such as its samples, is user code.
    for (const char* name : {"include/", "impl/"})
        settings.flags.push_back(
            std::format("-fdebug-prefix-map={}=<davsim>/library/{}", (checkout / name).string(), name));
    return settings;
}

}  // namespace davsim::compiler
