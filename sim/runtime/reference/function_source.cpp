#include "sim/runtime/reference/function_source.h"

#include <algorithm>
#include <format>

#include "sim/runtime/reference/case_table.h"
#include "sim/support/errors.h"

namespace davsim::runtime {
namespace {

std::vector<fs::path> list_python_files(const fs::path& path) {
    if (fs::is_regular_file(path)) return {path};
    std::vector<fs::path> files;
    std::error_code ignored;
    for (const fs::path& file :
         fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied, ignored)) {
        if (file.extension() == ".py" && fs::is_regular_file(file)) files.push_back(file);
    }
    std::ranges::sort(files);
    return files;
}

/// Whether `file` may declare a function for `role`. This only decides whether Python has to be started.
bool may_declare_function(const fs::path& file, const std::string& role, bool includes_specs) {
    const std::string text = support::read_file(file);
    return text.contains("__" + role + "__") || (role == "input" && text.contains("customize_inputs")) ||
           (includes_specs && (text.contains("__spec__") || text.contains("TestSpec")));
}

/// tests/assets, or else the directory of a golden.py elsewhere under tests.
fs::path find_assets_directory(const fs::path& operator_directory) {
    fs::path assets = operator_directory / "tests/assets";
    if (!list_python_files(assets).empty()) return assets;
    for (const fs::path& file : list_python_files(operator_directory / "tests")) {
        if (file.filename() == "golden.py" && may_declare_function(file, "golden", true)) return file.parent_path();
    }
    return assets;
}

std::optional<FunctionSource> find_implicit_source(const std::string& role, std::vector<fs::path> paths,
                                                   bool includes_specs) {
    const auto is_candidate = [&](const fs::path& file) {
        return file.filename() == role + ".py" || may_declare_function(file, role, includes_specs);
    };
    if (std::ranges::none_of(
            paths, [&](const fs::path& path) { return std::ranges::any_of(list_python_files(path), is_candidate); }))
        return std::nullopt;
    return FunctionSource{role, std::move(paths)};
}

std::optional<FunctionSource> parse_source(const std::string& role, const FunctionSpec& spec) {
    const std::string& text = spec.text;
    if (text == "none") return std::nullopt;
    const size_t colon = text.ends_with(".py") ? std::string::npos : text.rfind(':');
    const fs::path file = (spec.base_directory / text.substr(0, colon)).lexically_normal();
    if (!fs::is_regular_file(file))
        throw support::BadInput(std::format("{}: no such file; a reference is FILE:FUNCTION", file.string()));
    return FunctionSource{role, {file}, colon == std::string::npos ? "" : text.substr(colon + 1), true};
}

}  // namespace

FunctionSources find_function_sources(const ReferenceSettings& settings,
                                      const std::optional<fs::path>& operator_directory) {
    const bool is_row = settings.table_row.has_value();
    std::vector<fs::path> directories;
    if (operator_directory) directories.push_back(find_assets_directory(*operator_directory));
    // A row may name another operator than the one whose table it is in, and either may have the golden.
    const auto table_owner =
        is_row && operator_directory ? find_enclosing_operator(settings.table_row->get_file()) : std::nullopt;
    if (table_owner && table_owner->filename() != fs::weakly_canonical(*operator_directory).filename())
        directories.push_back(find_assets_directory(*table_owner));

    FunctionSources sources;
    sources.golden =
        settings.golden ? parse_source("golden", *settings.golden) : find_implicit_source("golden", directories, true);
    if (settings.input_generator) {
        sources.input_generator = parse_source("input", *settings.input_generator);
        return sources;
    }
    const bool has_golden = sources.golden.has_value();
    sources.input_generator = find_implicit_source("input", directories, has_golden);
    if (!sources.input_generator && has_golden && sources.golden->is_required &&
        support::read_file(sources.golden->paths[0]).contains("customize_inputs"))
        sources.input_generator = FunctionSource{"input", sources.golden->paths, sources.golden->function_name};
    // A table row needs its generator to be valid. Other cases have user-supplied inputs, so `--golden none` disables
    // it.
    if (settings.suppresses_input_generator && !is_row && sources.input_generator) {
        sources.input_generator.reset();
        sources.is_input_generator_suppressed = true;
    }
    return sources;
}

}  // namespace davsim::runtime
