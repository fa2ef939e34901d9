#include "sim/operator/gates.h"

#include <fmt/core.h>

#include <boost/algorithm/string.hpp>
#include <regex>
#include <set>
#include <sstream>

#include "sim/operator/source_roots.h"

namespace davsim::operators {
namespace {

uint32_t compute_line_number(std::string_view text, size_t offset) {
    return 1 + std::count(text.begin(), text.begin() + offset, '\n');
}

struct UncommentedFile {
    fs::path path;
    /// Comments are replaced with spaces, which preserves line numbers.
    std::string text;
};

/// Reads `files`, or if there are none, `source` and the user headers that it includes on any SoC.
std::vector<UncommentedFile> read_without_comments(const compiler::TranslationUnit& source,
                                                   const platform::Platform& platform,
                                                   const std::vector<std::string>& files = {}) {
    std::istringstream output(compiler::run_query(source, platform, "davsim_uncommented_text", files));
    std::vector<UncommentedFile> result;
    for (std::string path, text; std::getline(output, path, '\0') && std::getline(output, text, '\0');)
        result.push_back({path, text});
    return result;
}

std::string collapse_whitespace(const std::string& text) {
    static const std::regex whitespace(R"((\s|\\\r?\n)+)");
    return boost::trim_copy(std::regex_replace(text, whitespace, " "));
}

bool is_line_continued(const std::string& text, size_t newline_offset) {
    return text[newline_offset - 1] == '\\' || text.substr(newline_offset - 2, 2) == "\\\r";
}

/// Returns the offset of the newline that ends the logical line at `offset`. `text` must end with a newline.
size_t find_logical_line_end(const std::string& text, size_t offset) {
    size_t end = text.find('\n', offset);
    while (end > 1 && end + 1 < text.size() && is_line_continued(text, end)) end = text.find('\n', end + 1);
    return end;
}

std::vector<std::string> list_soc_spellings(const platform::Platform::Identity& soc) {
    return {fmt::format("DAV_{}", soc.npu_arch), "::" + boost::to_upper_copy(soc.short_name),
            '"' + soc.short_name + '"', '"' + soc.build_name + '"'};
}

std::set<std::string> list_soc_macros(const platform::Platform::Identity& soc) {
    std::set<std::string> macros(soc.macros.begin(), soc.macros.end());
    macros.insert(fmt::format("__NPU_ARCH__={}", soc.npu_arch));
    return macros;
}

/// Appends to `gates` the macros and statements that use __NPU_ARCH__ and contain exactly one of `architecture` and
/// `other_architecture`.
void add_architecture_conditions(const fs::path& file, const std::string& text, uint32_t architecture,
                                 uint32_t other_architecture, std::vector<diagnostics::SocCondition>& gates) {
    static const std::regex condition(R"(^# ?(el)?if)");
    for (size_t offset = text.find("__NPU_ARCH__"), end = 0; offset != std::string::npos;
         offset = text.find("__NPU_ARCH__", end)) {
        size_t start = text.rfind('\n', offset) + 1;
        while (start > 2 && is_line_continued(text, start - 1)) start = text.rfind('\n', start - 2) + 1;
        end = find_logical_line_end(text, offset);
        const std::string line = collapse_whitespace(text.substr(start, end - start));
        const auto contains_number = [&](uint32_t number) {
            return line.find(std::to_string(number)) != std::string::npos;
        };
        if (contains_number(architecture) != contains_number(other_architecture) && !std::regex_search(line, condition))
            gates.push_back(
                {"kernel", support::format_path(file.lexically_normal()), compute_line_number(text, start), line});
    }
}

}  // namespace

std::vector<diagnostics::SocCondition> find_host_soc_conditions(const std::vector<fs::path>& files,
                                                                const platform::Platform& platform,
                                                                const platform::Platform::Identity& other_soc) {
    std::vector<std::string> candidates;
    for (const fs::path& file : files) {
        if (is_under_directory(file, compiler::get_header_directories()[0]) || !fs::is_regular_file(file)) continue;
        const std::string text = support::read_file(file);
        if (std::ranges::any_of(list_soc_spellings(other_soc),
                                [&](const std::string& spelling) { return text.contains(spelling); }))
            candidates.push_back(file);
    }
    if (candidates.empty()) return {};
    std::vector<diagnostics::SocCondition> gates;
    for (const UncommentedFile& file : read_without_comments({"/dev/null", "", "", {}}, platform, candidates)) {
        const std::string& text = file.text;
        std::map<uint32_t, std::string> lines;
        for (const std::string& spelling : list_soc_spellings(other_soc)) {
            for (size_t offset = text.find(spelling); offset != std::string::npos;
                 offset = text.find(spelling, offset + 1)) {
                const size_t start = text.rfind(';', offset) + 1;
                const std::string statement = text.substr(start, text.find(';', offset) - start);
                const auto statement_contains = [&](const std::string& substring) {
                    return statement.find(substring) != std::string::npos;
                };
                // Neither a registration nor the definition of the architecture's constant tests the SoC.
                if (statement_contains("AddConfig") || statement_contains(spelling + " = ") ||
                    std::ranges::any_of(list_soc_spellings(platform.identity), statement_contains))
                    continue;
                const size_t line_start = text.rfind('\n', offset) + 1;
                lines[compute_line_number(text, offset)] =
                    collapse_whitespace(text.substr(line_start, text.find('\n', offset) - line_start));
            }
        }
        for (const auto& [line, line_text] : lines)
            gates.push_back({"host", support::format_path(file.path), line, line_text});
    }
    return gates;
}

std::vector<diagnostics::SocCondition> find_kernel_soc_conditions(const compiler::TranslationUnit& kernel,
                                                                  const platform::Platform& platform,
                                                                  const platform::Platform::Identity& other_soc) {
    std::vector<std::string> differing_macros;
    std::ranges::set_symmetric_difference(list_soc_macros(other_soc), list_soc_macros(platform.identity),
                                          std::back_inserter(differing_macros));
    static const std::regex directive(R"(^# ?(?:el)?if(n?def)?\b(.*))");
    std::vector<diagnostics::SocCondition> gates;
    std::vector<diagnostics::SocCondition> candidates;
    std::string probe_source;
    for (const UncommentedFile& file : read_without_comments(kernel, platform)) {
        const std::string text = file.text + '\n';
        add_architecture_conditions(file.path, text, platform.identity.npu_arch, other_soc.npu_arch, gates);
        for (size_t offset = text.find('#'); offset != std::string::npos; offset = text.find('#', offset + 1)) {
            const std::string directive_text = text.substr(offset, find_logical_line_end(text, offset) - offset);
            const auto is_tested = [&](const std::string& macro) {
                return directive_text.find(macro.substr(0, macro.find('='))) != std::string::npos;
            };
            if (std::ranges::none_of(differing_macros, is_tested)) continue;
            const std::string line = collapse_whitespace(directive_text);
            std::smatch match;
            if (!std::regex_search(line, match, directive)) continue;
            probe_source += fmt::format("#if{}{}\nyes\n#else\nno\n#endif\n", match.str(1), match.str(2));
            candidates.push_back({"kernel", support::format_path(file.path.lexically_normal()),
                                  compute_line_number(text, offset), line});
        }
    }
    // The preprocessor evaluates each condition with the macros of each SoC. All other macros are undefined in both
    // runs.
    const auto evaluate_conditions = [&](const platform::Platform::Identity& identity) {
        platform::Platform probe_platform = platform;
        probe_platform.identity = identity;
        std::istringstream tokens(
            compiler::run_query({"/dev/null", "", "", {}, probe_source}, probe_platform, "davsim_tokens"));
        return std::vector(std::istream_iterator<std::string>(tokens), {});
    };
    const std::vector<std::string> other_results = evaluate_conditions(other_soc);
    const std::vector<std::string> current_results = evaluate_conditions(platform.identity);
    for (size_t i = 0; i < std::min({candidates.size(), other_results.size(), current_results.size()}); ++i) {
        if (other_results[i] != current_results[i]) gates.push_back(candidates[i]);
    }
    return gates;
}

}  // namespace davsim::operators
