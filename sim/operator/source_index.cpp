#include "sim/operator/source_index.h"

#include <boost/algorithm/string.hpp>
#include <boost/core/demangle.hpp>
#include <ranges>
#include <regex>

#include "sim/support/char_class.h"

namespace davsim::operators {
namespace {

/// Returns the offsets at which `identifier` occurs in `text` as a whole token.
std::vector<size_t> find_token_offsets(std::string_view text, std::string_view identifier) {
    std::vector<size_t> offsets;
    for (size_t offset = text.find(identifier); offset < text.size(); offset = text.find(identifier, offset + 1)) {
        const size_t end = offset + identifier.size();
        if ((offset == 0 || !support::is_identifier_char(text[offset - 1])) &&
            (end == text.size() || !support::is_identifier_char(text[end])))
            offsets.push_back(offset);
    }
    return offsets;
}

/// Returns the namespaces, class and name of the mangled `symbol`, without parameters and template arguments.
std::vector<std::string> split_qualified_name(const std::string& symbol) {
    static const std::regex decoration(R"(\[abi:\w+\]|<[^<>]*>|^(vtable|typeinfo) for )");
    std::string name = boost::core::demangle(symbol.c_str());
    name = name.substr(0, name.find('('));
    while (std::regex_search(name, decoration)) name = std::regex_replace(name, decoration, "");
    std::vector<std::string> identifiers;
    boost::split(identifiers, name, std::not_fn(support::is_identifier_char));
    std::erase(identifiers, "");
    return identifiers;
}

/// Whether the name at `offset` is outside any expression, and is followed by a body or an initializer.
bool is_likely_definition(std::string_view text, size_t offset) {
    const size_t line_start = text.rfind('\n', offset) + 1;
    return text.substr(line_start, offset - line_start).find_first_of("(=.!/") == std::string_view::npos &&
           text.find_first_of("{=", offset) < text.find(';', offset);
}

}  // namespace

const std::string& SourceIndex::get_text(const fs::path& file) {
    const auto [entry, is_new] = texts_.try_emplace(file);
    if (is_new) entry->second = support::read_file(file);
    return entry->second;
}

const std::vector<fs::path>& SourceIndex::get_sources() {
    if (sources_) return *sources_;
    const SourceRoots& roots = project_.roots;
    // Another operator's tiling for this SoC may be in an older architecture's directory than this operator's is.
    std::vector<std::string> tiling_directories = project_.host.tiling_directories;
    tiling_directories.append_range(project_.build_files.get_soc().operator_directories);
    std::vector<std::tuple<ptrdiff_t, bool, fs::path>> ranked;
    for (const fs::path& file : roots.get_files_by_name() | std::views::values) {
        if (file.extension() != ".cpp" && file.extension() != ".cc") continue;
        const fs::path path = roots.get_relative_path(file);
        if ((has_component(path, "op_host") || has_component(path, "common") || has_component(path, "src")) &&
            is_host_source(path, tiling_directories) && roots.is_in_same_build(file))
            ranked.emplace_back(-static_cast<ptrdiff_t>(count_common_components(file, roots.get_operator_directory())),
                                tiling_directories.empty() || !has_component(path, tiling_directories[0]), file);
    }
    std::ranges::sort(ranked);
    return sources_.emplace(std::from_range, ranked | std::views::elements<2>);
}

bool SourceIndex::is_dependency(const fs::path& file) const {
    const fs::path path = project_.roots.get_relative_path(file);
    return std::ranges::any_of(project_.host.dependencies,
                               [&](const std::string& name) { return has_component(path, name); });
}

std::vector<fs::path> SourceIndex::list_related_sources(const std::set<fs::path>& headers) {
    const auto is_related = [&](const fs::path& file) {
        if (has_component(project_.roots.get_relative_path(file), "src") || is_dependency(file)) return true;
        // Otherwise a header of the source's own operator or directory must be in use.
        const size_t end = file.native().rfind("/op_host/");
        const fs::path owner = end == std::string::npos ? file.parent_path() : fs::path(file.native().substr(0, end));
        const auto header = headers.lower_bound(owner);
        return header != headers.end() && is_under_directory(*header, owner);
    };
    return get_sources() | std::views::filter(is_related) | std::ranges::to<std::vector>();
}

std::vector<SourceIndex::Candidate> SourceIndex::find_definition_candidates(const std::string& symbol,
                                                                            const std::set<fs::path>& headers) {
    const std::vector<std::string> identifiers = split_qualified_name(symbol);
    if (identifiers.empty()) return {};
    const auto header_stems = headers | std::views::transform(&fs::path::stem) | std::ranges::to<std::set>();
    struct Match {
        bool is_likely;
        bool has_header_in_use;
        ptrdiff_t named_scope_count;
        fs::path file;
    };
    std::vector<Match> matches;
    for (const fs::path& file : list_related_sources(headers)) {
        const std::string& text = get_text(file);
        const std::vector<size_t> offsets = find_token_offsets(text, identifiers.back());
        if (offsets.empty()) continue;
        matches.push_back(
            {std::ranges::any_of(offsets, std::bind_front(is_likely_definition, std::string_view(text))),
             header_stems.contains(file.stem()),
             std::ranges::count_if(identifiers, [&](const std::string& name) { return text.contains(name); }), file});
    }
    std::ranges::stable_sort(matches, std::greater(), [](const Match& match) {
        return std::tuple(match.is_likely, match.named_scope_count, match.has_header_in_use);
    });
    std::vector<Candidate> candidates;
    for (const Match& match : matches)
        candidates.push_back({match.file, match.is_likely && match.named_scope_count == std::ssize(identifiers)});
    return candidates;
}

std::vector<fs::path> SourceIndex::find_registration_candidates(const std::string& type, bool only_dependencies) {
    if (only_dependencies && project_.host.dependencies.empty()) return {};
    const auto has_type_argument = [&](const fs::path& file) {
        if (only_dependencies && !is_dependency(file)) return false;
        const std::string& text = get_text(file);
        return std::ranges::any_of(find_token_offsets(text, type), [&](size_t offset) {
            const size_t previous = text.find_last_not_of(" \t\r\n\"", offset - 1);
            return offset > 0 && previous != std::string::npos && text[previous] == '(';
        });
    };
    return get_sources() | std::views::filter(has_type_argument) | std::ranges::to<std::vector>();
}

bool SourceIndex::has_only_inference(const fs::path& file) {
    constexpr std::array kOtherRegistrations = {"Tiling",         "TILING",          "OP_ADD",
                                                "DataDependency", "DependOnCompute", "PrivateAttr"};
    const std::string& text = get_text(file);
    return text.contains("IMPL_OP_INFERSHAPE") &&
           std::ranges::none_of(kOtherRegistrations, [&](const char* name) { return text.contains(name); });
}

}  // namespace davsim::operators
