#include "sim/session/case.h"

#include "sim/session/option_table.h"
#include "sim/support/errors.h"

namespace davsim::session {
namespace {

/// Returns a case whose target has the kind that `json` names, and default values.
std::pair<Case, TargetKinds> create_default_case(const support::JsonValue& json) {
    const TargetKinds kinds = find_target_kinds(json);
    if (kinds == kProgram) return {{{}, runtime::ProgramCase{}}, kinds};
    if (kinds == kKernel) return {{{}, runtime::KernelCase{}}, kinds};
    if (kinds == kOperator) return {{{}, operators::OperatorCase{}}, kinds};
    for (const auto& [key, value] : json.get_members()) {
        const std::string hint = support::format_suggestion(key, {"program", "operator", "kernel"});
        if (!hint.empty() && kinds == kNoTarget) value.throw_error("unknown key" + hint);
    }
    json.throw_error("a case needs exactly one of 'program', 'operator' and 'kernel'");
}

std::vector<std::string_view> list_allowed_keys(TargetKinds kind) {
    std::vector<std::string_view> keys;
    for (const Option& option : get_option_table()) {
        if (!option.key.empty() && option.supports_targets(kind)) keys.push_back(option.key);
    }
    return keys;
}

}  // namespace

Case parse_case(const CaseDocument& document) {
    const support::JsonValue& json = document.json;
    json.check_version();
    if (json.find("sweep")) json.throw_error("this case is a sweep, so give it to `davsim sweep`");
    if (const auto message = json.find("unreadable")) json.throw_error(message->get_string());
    auto [result, kind] = create_default_case(json);
    json.reject_unknown_keys(list_allowed_keys(kind));
    reject_inapplicable_overrides(document);

    for (const Option& option : get_option_table()) {
        if (option.read_key == nullptr) continue;
        const std::optional<support::JsonValue> override_value =
            option.group == OptionGroup::None ? std::nullopt : document.overrides.find(option.key);
        if (override_value) option.read_key(*override_value, result);
        if (!option.supports_targets(kind) || (override_value && option.merge_rule == MergeRule::Replace)) continue;
        if (option.is_required || json.find(option.key)) option.read_key(json.at(option.key), result);
    }
    return std::move(result);
}

CommonSettings parse_common_settings(const support::JsonValue& overrides) {
    Case result;
    for (const Option& option : get_option_table()) {
        if (option.read_key == nullptr || option.targets != kAnyTarget) continue;
        if (const auto value = overrides.find(option.key)) option.read_key(*value, result);
    }
    return result.settings;
}

bool is_program_without_launch(const Case& test_case, const diagnostics::Report& report) {
    return std::holds_alternative<runtime::ProgramCase>(test_case.target) && report.launches.empty() &&
           report.get_exit_status() == support::ExitStatus::Pass;
}

bool lacks_comparison(const Case& test_case, const diagnostics::Report& report) {
    return !std::holds_alternative<runtime::ProgramCase>(test_case.target) && runtime::has_uncompared_output(report);
}

}  // namespace davsim::session
