#include "sim/runtime/reference/kit_standard.h"

#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "sim/runtime/components.h"

namespace davsim::runtime {
namespace {

/// The default value of `absolute_precision` in generated tables, which marks their tolerance columns as placeholders.
constexpr double kPlaceholderAtol = 1e-8;

struct TypeThresholds {
    DType dtype;
    double threshold;    ///< rtol and atol of mix_tolerance; the mean relative error of stat_rel_err
    double max_error;    ///< of mix_tolerance
    double noise_floor;  ///< of stat_rel_err
    double isclose_rtol;
};

/// The first entry also applies to the types that have none.
constexpr auto kTypeThresholds = std::to_array<TypeThresholds>({
    {DType::F32, 0x1p-13, 0.01, 0x1p-23, 1e-4},
    {DType::F16, 0x1p-10, 0.1, 0x1p-11, 1e-3},
    {DType::BF16, 0x1p-7, 0.1, 0x1p-8, 1e-3},
    {DType::F8E4M3, 0x1p-3, 1, 1e-7, 0x1p-2},
    {DType::F8E5M2, 0x1p-2, 1, 1e-7, 0x1p-1},
});

bool is_integer_output(DType dtype) { return is_integer(dtype) || dtype == DType::I4x2; }

/// The only standard that the test kit applies to `dtype`, apart from `quant`. Null if a test spec may choose.
const char* find_fixed_standard(DType dtype) {
    if (is_integer_output(dtype) || is_four_bits(dtype) || dtype == DType::F8E8M0) return "binary_equal";
    if (is_complex_type(dtype)) return "isclose";
    return dtype == DType::HiF8 ? "requant" : nullptr;
}

/// Empty if the test kit does not accept the standard `declared` for `dtype`.
std::string select_standard(const std::string& declared, DType dtype) {
    if (declared == "quant") return dtype == DType::I8 || dtype == DType::U8 || dtype == DType::I4x2 ? declared : "";
    if (const char* fixed = find_fixed_standard(dtype)) return fixed;
    if (declared.empty()) return "mix_tolerance";
    if (declared == "close") return "isclose";
    if (declared == "requant") return get_element_size(dtype) == 1 ? declared : "";
    constexpr auto kNames =
        std::to_array<std::string_view>({"mix_tolerance", "stat_rel_err", "isclose", "binary_equal"});
    return std::ranges::contains(kNames, declared) ? declared : "";
}

/// Removes the keys that it uses from `parameters`. Sets `has_explicit_fraction` if they include the allowed mismatch
/// fraction.
Tolerance make_tolerance(const std::string& standard, DType dtype, support::Json& parameters,
                         bool& has_explicit_fraction) {
    const auto extract_number = [&](const char* key) -> std::optional<double> {
        if (!parameters.contains(key) || !parameters[key].is_number()) return std::nullopt;
        const double value = parameters[key];
        parameters.erase(key);
        return value;
    };
    const auto* entry = std::ranges::find(kTypeThresholds, get_component_type(dtype), &TypeThresholds::dtype);
    const TypeThresholds& thresholds = entry == kTypeThresholds.end() ? kTypeThresholds[0] : *entry;
    Tolerance tolerance;
    std::optional<double> mismatch_fraction;
    if (standard == "mix_tolerance") {
        const std::optional<double> max_error = extract_number("max_abs_error_limit");
        tolerance = {.rtol = extract_number("rtol").value_or(thresholds.threshold),
                     .atol = extract_number("atol").value_or(thresholds.threshold),
                     .max_mismatch_fraction = 0.01,
                     .max_error = max_error.value_or(thresholds.max_error),
                     .max_error_ulp_count = max_error ? 0. : 32.};
        mismatch_fraction = extract_number("required_matched_ratio").transform([](double ratio) { return 1 - ratio; });
    } else if (standard == "stat_rel_err") {
        tolerance.max_mean_relative_error = extract_number("threshold").value_or(thresholds.threshold);
        tolerance.rtol = 10 * tolerance.max_mean_relative_error;
        tolerance.atol = tolerance.rtol * thresholds.noise_floor;
    } else if (standard == "binary_equal") {
        tolerance.distinguishes_signed_zero = true;
    } else {
        if (standard == "quant") tolerance.atol = 1;
        if (standard == "requant") tolerance = {.max_mismatch_fraction = 0.001, .accepts_adjacent_encoding = true};
        if (standard == "isclose")
            tolerance = {.rtol = extract_number("rtol").value_or(thresholds.isclose_rtol),
                         .atol = extract_number("atol").value_or(kPlaceholderAtol),
                         .max_mismatch_fraction = thresholds.isclose_rtol};
        mismatch_fraction = extract_number("ptol");
    }
    tolerance.max_mismatch_fraction = mismatch_fraction.value_or(tolerance.max_mismatch_fraction);
    has_explicit_fraction = mismatch_fraction.has_value();
    return tolerance;
}

/// A row's tolerances replace the defaults. If they are only placeholders, they can loosen but not tighten them.
void apply_row_tolerance(Tolerance& tolerance, const support::Json& row, DType dtype, bool is_placeholder) {
    if (is_integer_output(
            dtype)) {  // a row's tolerance usually covers all outputs, but is not meant for indices and counts
        if (row.value("atol", 0.0) >= 1) tolerance.atol = row["atol"];
        return;
    }
    const Tolerance standard = tolerance;
    for (const auto& [key, member] : {std::pair{"rtol", &Tolerance::rtol},
                                      {"atol", &Tolerance::atol},
                                      {"share", &Tolerance::max_mismatch_fraction}})
        tolerance.*member = std::max(row.value(key, standard.*member), is_placeholder ? standard.*member : 0);
    if (tolerance.rtol > standard.rtol || tolerance.atol > standard.atol) tolerance.max_error = HUGE_VAL;
}

}  // namespace

bool apply_kit_standard(Output& output, const support::Json& spec_tolerance, const support::Json& row_tolerance,
                        std::vector<std::string>& notes) {
    const DType dtype = output.type.dtype;
    const std::string dtype_name(get_name(dtype));
    support::Json parameters =
        spec_tolerance.contains(dtype_name) ? spec_tolerance[dtype_name] : support::Json::object();
    const support::Json declared = parameters.value("standard", support::Json());
    const std::string declared_name = declared.is_string() ? declared.get<std::string>() : "";
    std::string name = select_standard(declared_name, dtype);
    const bool is_from_spec = !parameters.empty() && !name.empty();
    const bool is_substitute = name.empty();
    if (is_substitute) name = select_standard("", dtype);
    const bool needs_promotion = name == "mix_tolerance";
    if (output.has_explicit_tolerance) return needs_promotion;

    const auto add_note = [&](std::string note) {
        if (!std::ranges::contains(notes, note)) notes.push_back(std::move(note));
    };
    if (is_substitute)
        add_note(std::format("the test spec's standard '{}' for {} {}; using {}", declared_name, dtype_name,
                             declared_name == "cross_check" ? "needs the results of a third-party device"
                                                            : "is not one that the test kit accepts",
                             name));
    if (is_substitute || (!declared_name.empty() && name != declared_name && declared_name != "close"))
        parameters = support::Json::object();
    parameters.erase("standard");
    bool has_explicit_fraction = false;
    KitStandard standard{name, make_tolerance(name, dtype, parameters, has_explicit_fraction)};
    if (!parameters.empty())
        add_note(std::format("ignored parameters of the standard {} for {}: {}", name, dtype_name,
                             support::format_json(parameters)));

    output.tolerance = standard.tolerance;
    if (!has_explicit_fraction) output.tolerance.max_mismatch_fraction = 0;
    // The test kit itself reads a row's tolerances only for these standards.
    const bool kit_reads_row = name == "isclose" || name == "requant" || name == "quant";
    const bool is_placeholder = row_tolerance.value("atol", 0.0) == kPlaceholderAtol || !spec_tolerance.is_null();
    if (!is_from_spec || kit_reads_row) apply_row_tolerance(output.tolerance, row_tolerance, dtype, is_placeholder);
    if (name == "quant")
        output.tolerance.max_mismatch_fraction = row_tolerance.value("share", output.tolerance.max_mismatch_fraction);
    if (kit_reads_row) {
        const double default_fraction = row_tolerance.contains("share") ? 0 : standard.tolerance.max_mismatch_fraction;
        standard.tolerance = output.tolerance;
        standard.tolerance.max_mismatch_fraction = std::max(output.tolerance.max_mismatch_fraction, default_fraction);
    }
    output.kit_standard = std::move(standard);
    return needs_promotion;
}

}  // namespace davsim::runtime
