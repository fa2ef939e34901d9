#include "sim/runtime/reference/case_table.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <format>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "sim/runtime/reference/csv.h"
#include "sim/runtime/reference/row_reader.h"
#include "sim/support/errors.h"

namespace davsim::runtime {
namespace {

/// Every CSV file in these directories must be a case table. Elsewhere, one without the header is some other data.
constexpr std::array kTableDirectories = {"tests/st/arch35", "tests/st/arch92"};

bool is_operator_directory(const fs::path& directory) {
    std::error_code ignored;
    return fs::is_directory(directory / "op_kernel", ignored) || fs::is_directory(directory / "op_host", ignored);
}

/// The entries of `directory` in order of name, or none if it cannot be read.
std::set<fs::path> list_entries(const fs::path& directory) {
    std::error_code ignored;
    return {fs::directory_iterator(directory, ignored), fs::directory_iterator()};
}

/// Omits `ut`, whose tables drive unit tests of host code, and the directories of specific architectures.
void collect_other_tables(const fs::path& directory, std::vector<fs::path>& files) {
    for (const fs::path& path : list_entries(directory)) {
        const std::string name = path.filename();
        if (support::has_extension(path, ".csv") && fs::is_regular_file(path)) {
            std::string text = fs::file_size(path) <= support::kMaxTextFileBytes ? support::read_file(path) : "";
            std::erase(text, '\0');  // for UTF-16
            boost::to_lower(text);
            if (text.contains("testcase_name") && text.contains("input_shapes")) files.push_back(path);
        } else if (name != "ut" && !name.starts_with("arch") && !fs::is_symlink(path)) {
            collect_other_tables(path, files);
        }
    }
}

std::vector<fs::path> list_tables(const fs::path& operator_directory) {
    std::vector<fs::path> files;
    for (const char* directory : kTableDirectories)
        std::ranges::copy_if(list_entries(operator_directory / directory), std::back_inserter(files),
                             [](const fs::path& path) { return support::has_extension(path, ".csv"); });
    collect_other_tables(operator_directory / "tests", files);
    return files;
}

/// Returns the header and then the rows. Spreadsheets choose the separator by locale, and a title may precede the
/// header.
std::vector<CsvRecord> read_table(const fs::path& file) {
    const std::string text = read_text_as_utf8(file);
    for (const char separator : {',', ';', '\t'}) {
        std::vector<CsvRecord> records = parse_csv(text, separator);
        for (auto header = records.begin(); header != records.end(); ++header) {
            for (std::string& cell : header->cells) boost::to_lower(cell);
            if (std::ranges::contains(header->cells, "testcase_name")) return {header, records.end()};
        }
    }
    throw support::BadInput(
        std::format("{}: has no column 'testcase_name'; a case table is CSV in UTF-8", file.string()));
}

/// The directory of the operator `name`: `table_owner` itself, a sibling, or one in a sibling of its category. If
/// there is none, `table_owner` is returned, and its definition is checked against `name` when the row runs.
fs::path find_named_operator(const fs::path& table_owner, const std::string& name) {
    const auto has_name = [&](const fs::path& directory) {
        return normalize_operator_name(directory.filename()) == normalize_operator_name(name);
    };
    const fs::path owner = fs::weakly_canonical(table_owner);
    if (name.empty() || has_name(owner)) return table_owner;
    std::vector<fs::path> categories = {owner.parent_path()};
    std::ranges::copy(list_entries(owner.parent_path().parent_path()), std::back_inserter(categories));
    for (const fs::path& category : categories) {
        for (const fs::path& directory : list_entries(category)) {
            if (has_name(directory) && is_operator_directory(directory)) return directory;
        }
    }
    return table_owner;
}

RowCells map_cells_to_columns(const CsvRecord& header, const CsvRecord& record) {
    RowCells cells;
    for (size_t i = 0; i < std::min(header.cells.size(), record.cells.size()); ++i) {
        if (!record.cells[i].empty()) cells.emplace(header.cells[i], record.cells[i]);
    }
    return cells;
}

void check_record_structure(const CsvRecord& header, const CsvRecord& record) {
    if (record.has_unclosed_quote) throw support::BadInput("a quote is not closed");
    // Extra cells are accepted only if they can be the continuation of the free-text `remark` column.
    if (record.cells.size() > header.cells.size() && header.cells.back() != "remark" &&
        !std::ranges::all_of(std::span(record.cells).subspan(header.cells.size()), &std::string::empty))
        throw support::BadInput(
            std::format("it has {} cells, but the header has {}; quote each cell that contains the separator",
                        record.cells.size(), header.cells.size()));
}

std::vector<NamedCase> load_cases(const std::vector<fs::path>& files, const fs::path& operator_directory) {
    std::vector<NamedCase> cases;
    std::map<std::string, int> name_counts;
    std::map<std::string, fs::path> operator_directories;
    for (const fs::path& file : files) {
        const std::vector<CsvRecord> records = read_table(file);
        // Such a table tests the aclnn wrapper, whose arguments are not the kernel's.
        if (std::ranges::contains(records[0].cells, "tensor_view_shapes")) continue;
        for (const CsvRecord& record : std::span(records).subspan(1)) {
            const bool is_blank = std::ranges::all_of(record.cells, &std::string::empty) && !record.has_unclosed_quote;
            if (is_blank || record.cells[0].starts_with('#')) continue;
            const RowCells cells = map_cells_to_columns(records[0], record);
            const auto get_cell = [&](const char* column) { return cells.contains(column) ? cells.at(column) : ""; };
            fs::path& directory = operator_directories[get_cell("op_name")];
            if (directory.empty()) directory = find_named_operator(operator_directory, get_cell("op_name"));
            support::Json json = {{"version", 1}, {"operator", fs::absolute(directory).lexically_normal()}};
            try {
                if (!is_row_enabled(cells)) continue;
                check_record_structure(records[0], record);
                json.update(convert_row_to_case(cells));
            } catch (const support::BadInput& error) {
                json["unreadable"] = std::format("line {}: {}", record.line, error.what());
            }
            std::string name = get_cell("testcase_name");
            if (name.empty()) name = std::format("{}:{}", file.stem().string(), record.line);
            if (const int count = ++name_counts[name]; count > 1) name += std::format("#{}", count);
            cases.push_back({name, {json, file}});
        }
    }
    return cases;
}

}  // namespace

std::vector<NamedCase> load_table_cases(const fs::path& operator_directory) {
    return load_cases(list_tables(operator_directory), operator_directory);
}

std::vector<NamedCase> load_table_file(const fs::path& file) {
    const std::optional<fs::path> directory = find_enclosing_operator(file);
    if (!directory)
        throw support::BadInput(
            std::format("{}: a case table must be inside the directory of its operator, which has op_host "
                        "or op_kernel",
                        file.string()));
    // The operator's other tables are read too, so that a repeated name gets the same suffix as in a run of them all.
    std::vector<fs::path> files = list_tables(*directory);
    const auto is_same_file = [&](const fs::path& path) { return fs::equivalent(path, file); };
    if (std::ranges::none_of(files, is_same_file)) files.push_back(file);
    files.erase(std::ranges::find_if(files, is_same_file) + 1, files.end());
    std::vector<NamedCase> cases = load_cases(files, *directory);
    std::erase_if(cases, [&](const NamedCase& row) { return row.json.get_file() != files.back(); });
    if (cases.empty())
        throw support::BadInput(
            std::format("{}: has no enabled row for a kernel; tables of aclnn calls are not run", file.string()));
    return cases;
}

support::JsonValue find_table_case(const fs::path& operator_directory, std::string_view name) {
    const std::vector<NamedCase> cases = load_table_cases(operator_directory);
    std::vector<std::string_view> names;
    for (const NamedCase& row : cases) {
        if (row.name == name) return row.json;
        names.push_back(row.name);
    }
    if (cases.empty())
        throw support::BadInput(std::format("{}: has no case in tests/st/arch35/*.csv or in another table under tests",
                                            operator_directory.string()));
    const std::string hint = support::format_suggestion(name, names);
    throw support::BadInput(std::format("{}: none of its {} enabled cases is named '{}'{}", operator_directory.string(),
                                        cases.size(), name,
                                        hint.empty() ? std::format("; the first is '{}'", names[0]) : hint));
}

std::optional<fs::path> find_enclosing_operator(const fs::path& file) {
    for (fs::path directory = fs::weakly_canonical(fs::absolute(file).parent_path()); directory.has_relative_path();
         directory = directory.parent_path()) {
        if (is_operator_directory(directory)) return directory;
    }
    return std::nullopt;
}

bool is_excluded_on_soc(const support::JsonValue& json, const std::string& soc_series) {
    const auto row = json.is_object() ? json.find("table_row") : std::nullopt;
    return row && is_row_excluded_on_soc(*row, soc_series);
}

bool is_row_excluded_on_soc(const support::JsonValue& row, const std::string& soc_series) {
    const support::JsonValue series_value = row.at("soc_series");
    const support::Json& series = series_value.get_json();
    const auto is_inclusion = [](const support::Json& name) {
        return name.is_string() && !name.get<std::string>().starts_with('-');
    };
    return std::ranges::contains(series, support::Json("-" + soc_series)) ||
           (std::ranges::any_of(series, is_inclusion) && !std::ranges::contains(series, support::Json(soc_series)));
}

std::string normalize_operator_name(std::string name) {
    std::erase(name, '_');
    return boost::to_lower_copy(name);
}

}  // namespace davsim::runtime
