#include "sim/suite/discover.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "sim/runtime/reference/case_table.h"
#include "sim/session/case_file.h"
#include "sim/support/errors.h"

namespace davsim::suite {
namespace {

/// The keys that distinguish a case from other JSON files. One is sufficient, so that a case with a misspelled key is
/// still found.
constexpr auto kCaseKeys = std::to_array<std::string_view>({"program", "kernel", "operator", "entry", "expect"});

/// Returns whether `key` is a misspelled target key. `value` must name a target too, because "kernels" may be a key of
/// another format.
bool is_misspelled_target(const std::string& key, const support::Json& value, const fs::path& directory) {
    if (!value.is_string() || support::format_suggestion(key, {"program", "kernel", "operator"}).empty()) return false;
    const fs::path target = directory / value.get<std::string>();
    std::error_code ignored;
    return support::has_extension(target, ".asc") || support::has_extension(target, ".cpp") ||
           fs::exists(target / "op_kernel", ignored);
}

bool is_case_file(const fs::path& file) {
    if (fs::file_size(file) > support::kMaxTextFileBytes) return false;
    std::string text = support::read_file(file);
    std::erase(text, '\0');  // a UTF-16 file must be found too, so that it can be rejected
    const support::Json json = support::Json::parse(text, nullptr, false, true);
    if (json.is_discarded())
        return std::ranges::any_of(kCaseKeys, [&](auto key) { return text.contains(std::format("\"{}\"", key)); });
    if (!json.is_object()) return false;
    for (const auto& [key, value] : json.items()) {
        if (std::ranges::contains(kCaseKeys, key) || is_misspelled_target(key, value, file.parent_path())) return true;
    }
    return false;
}

template <typename Load>
void add_or_record_error(std::vector<DiscoveredCase>& cases, const fs::path& path, Load load_cases) {
    try {
        load_cases();
    } catch (const support::BadInput& error) {
        cases.push_back({support::format_path(path), std::nullopt, error.what()});
    }
}

void add_file(std::vector<DiscoveredCase>& cases, const fs::path& file) {
    add_or_record_error(cases, file, [&] {
        if (support::JsonValue json = session::load_case(file); !json.find("sweep"))
            cases.push_back({support::format_path(file), std::move(json), {}});
    });
}

void add_rows(std::vector<DiscoveredCase>& cases, const fs::path& operator_directory,
              std::vector<runtime::NamedCase> rows) {
    const std::string prefix = support::format_path(fs::weakly_canonical(operator_directory)) + ':';
    for (runtime::NamedCase& row : rows) cases.push_back({prefix + row.name, std::move(row.json), {}});
}

void add_table_file(std::vector<DiscoveredCase>& cases, const fs::path& file) {
    add_or_record_error(cases, file, [&] {
        std::vector<runtime::NamedCase> rows = runtime::load_table_file(file);
        add_rows(cases, runtime::find_enclosing_operator(file).value(), std::move(rows));
    });
}

void add_directory(std::vector<DiscoveredCase>& cases, const fs::path& directory) {
    if (fs::is_directory(directory / "op_kernel"))
        add_or_record_error(cases, fs::weakly_canonical(directory),
                            [&] { add_rows(cases, directory, runtime::load_table_cases(directory)); });
    for (const fs::directory_entry& entry :
         fs::directory_iterator(directory, fs::directory_options::skip_permission_denied)) {
        if (entry.path().filename().string().starts_with('.')) continue;
        if (entry.is_directory() && !entry.is_symlink()) add_directory(cases, entry);
        else if (entry.is_regular_file() && support::has_extension(entry, ".json") && is_case_file(entry))
            add_file(cases, entry);
    }
}

double count_shape_elements(const support::Json& json) {
    if (!json.is_structured()) return 0;
    double count = 0;
    if (json.contains("shape") && json["shape"].is_array()) {
        count = 1;
        for (const support::Json& dimension : json["shape"])
            count *= dimension.is_number() ? dimension.get<double>() : 1;
    }
    for (const support::Json& member : json) count += count_shape_elements(member);
    return count;
}

}  // namespace

std::vector<DiscoveredCase> discover_cases(const std::vector<std::string>& paths) {
    std::vector<DiscoveredCase> cases;
    for (const std::string& path : paths) {
        if (fs::is_directory(path)) add_directory(cases, path);
        else if (support::has_extension(path, ".csv") && fs::exists(path)) add_table_file(cases, path);
        else add_file(cases, path);
    }
    std::ranges::sort(cases, {}, &DiscoveredCase::name);
    // The paths may overlap.
    cases.erase(std::ranges::unique(cases, {}, &DiscoveredCase::name).begin(), cases.end());
    return cases;
}

double count_case_elements(const support::JsonValue& json) { return count_shape_elements(json.get_json()); }

}  // namespace davsim::suite
