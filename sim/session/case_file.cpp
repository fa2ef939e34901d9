#include "sim/session/case_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/platform/platform.h"
#include "sim/session/option_table.h"
#include "sim/support/errors.h"

namespace davsim::session {
namespace {

/// Applies `map_path` to the paths of the kind `kind` in `json`, which are relative to `directory`.
void map_paths(support::Json& json, PathKind kind, const fs::path& directory, const PathMapper& map_path) {
    if (json.is_structured()) {
        for (const auto& item : json.items()) {
            const bool names_data_file = item.key() == "file" || item.key() == "expect";
            const PathKind member_kind = names_data_file ? PathKind::Data : PathKind::Tensors;
            map_paths(item.value(), json.is_array() ? kind : member_kind, directory, map_path);
        }
    }
    if (!json.is_string() || kind == PathKind::Tensors) return;
    const std::string text = json;
    if (kind == PathKind::Function && text == "none") return;
    if (kind == PathKind::Platform && !platform::is_platform_path(text)) return;
    const size_t end =
        kind == PathKind::Function && !text.ends_with(".py") ? std::min(text.rfind(':'), text.size()) : text.size();
    const fs::path path = fs::absolute(directory / text.substr(0, end)).lexically_normal();
    json = map_path(path, kind == PathKind::Source).string() + text.substr(end);
}

void merge_value(support::Json& json, const Option& option, support::Json value) {
    if (option.merge_rule == MergeRule::UpdateMembers && json.contains(option.key)) {
        if (!json[option.key].is_object())
            throw support::BadInput(fmt::format("{} cannot change a case that lists its {} without names",
                                                option.format_name(), option.key));
        json[option.key].update(value);
        return;
    }
    if (option.merge_rule == MergeRule::Prepend) {
        for (const support::Json& element : json.value(option.key, support::Json::array())) value.push_back(element);
    }
    json[option.key] = std::move(value);
}

}  // namespace

support::JsonValue make_overrides(support::Json values) {
    return {std::move(values), support::JsonValue::kCommandLine};
}

support::JsonValue make_empty_overrides() { return make_overrides(support::Json::object()); }

void CaseDocument::set_override(std::string_view key, const std::string& value) {
    support::Json values = overrides.get_json();
    values[key] = value;
    overrides = make_overrides(std::move(values));
}

support::JsonValue load_case(const fs::path& target) {
    if (!fs::exists(target)) throw support::BadInput(fmt::format("{}: no such file", target.string()));
    if (support::has_extension(target, ".json")) return support::JsonValue::load_file(target);
    if (support::has_extension(target, ".asc")) return {{{"program", target.filename()}}, target};
    if (fs::is_directory(target)) return {{{"operator", "."}}, target / support::JsonValue::kCommandLine};
    throw support::BadInput(fmt::format(
        "{}: a target is a program (.asc), an operator's directory or a case (.json); a kernel on its own needs a case "
        "that lists its arguments",
        target.string()));
}

void reject_inapplicable_overrides(const CaseDocument& document) {
    const TargetKinds kinds = find_target_kinds(document.json);
    for (const auto& [key, value] : document.overrides.get_members()) {
        const Option* const option = find_overridable_option(key);
        if (option == nullptr) value.throw_error("is not a key that can be overridden");
        if (!option->rejection.empty() && !option->supports_targets(kinds))
            throw support::BadInput(
                fmt::format(fmt::runtime(option->rejection), option->format_name(), document.json.get_file().string()));
    }
}

support::JsonValue merge_overrides(const CaseDocument& document) {
    reject_inapplicable_overrides(document);
    support::Json json = document.json.get_json();
    for (const auto& [key, value] : document.overrides.get_members())
        merge_value(json, *find_overridable_option(key), value.get_json());
    return {std::move(json), document.json.get_file()};
}

support::JsonValue map_case_paths(const support::JsonValue& json, const PathMapper& map_path) {
    support::Json copy = json.get_json();
    for (const Option& option : get_option_table()) {
        if (option.path_kind != PathKind::None && copy.contains(option.key))
            map_paths(copy[option.key], option.path_kind, json.get_file().parent_path(), map_path);
    }
    return {std::move(copy), json.get_file()};
}

CaseDocument map_case_paths(const CaseDocument& document, const PathMapper& map_path) {
    return {map_case_paths(document.json, map_path), map_case_paths(document.overrides, map_path)};
}

void save_case(const fs::path& file, const CaseDocument& document) {
    const auto keep_absolute = [](const fs::path& path, bool /*is_source*/) { return path; };
    support::Json saved = {{"version", 1}};
    saved.update(merge_overrides(map_case_paths(document, keep_absolute)).get_json());
    // `--golden none` also disables the input generator, unless the case is a table row. A case needs a key for that.
    if (document.overrides.get_json().value("golden", "") == "none" && !saved.contains("table_row"))
        saved.emplace("make_inputs", "none");
    const auto make_relative = [&](const fs::path& path, bool /*is_source*/) {
        return fs::proximate(path, fs::absolute(file).parent_path());
    };
    const support::JsonValue relative_case = map_case_paths(support::JsonValue(std::move(saved), file), make_relative);
    support::write_file(file, support::format_json(relative_case.get_json(), true) + '\n');
}

}  // namespace davsim::session
