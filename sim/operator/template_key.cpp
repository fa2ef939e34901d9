#include "sim/operator/template_key.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "host_api/template_key.h"
#include "sim/operator/registry.h"
#include "sim/support/errors.h"
#include "sim/support/expression.h"

namespace davsim::operators {
namespace {

std::optional<uint64_t> parse_key_constant(const std::string& text) {
    if (text == "true" || text == "false") return text == "true" ? 1 : 0;
    if (!text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) != 0) {
        size_t parsed_length = 0;
        const uint64_t value = std::stoull(text, &parsed_length, 0);
        if (text.find_first_not_of("uUlL", parsed_length) == std::string::npos) return value;
    }
    static const std::regex casts_and_suffixes(R"((\d)[uUlL]+\b|static_cast<[^>]*>|\(u?int\d*(_t)?\))");
    // The evaluator requires an expression to reference at least one variable.
    return support::evaluate_expression("zero + (" + std::regex_replace(text, casts_and_suffixes, "$1") + ")",
                                        {{"zero", 0}});
}

/// Returns the arguments of `marker` from `first_index` on, except the ASCENDC_TPL_* entries, which bind a type to an
/// input or output and are not values.
std::vector<std::string> get_marker_arguments(const support::Json& marker, size_t first_index) {
    std::vector<std::string> tokens;
    for (size_t i = first_index; i < marker.size(); ++i) {
        const std::string text = marker[i];
        if (!text.empty() && !text.starts_with("ASCENDC_TPL_")) tokens.push_back(text);
    }
    return tokens;
}

std::vector<uint64_t> get_declared_values(const support::Json& declaration) {
    std::vector<uint64_t> values;
    std::ranges::transform(get_marker_arguments(declaration, 3), std::back_inserter(values), evaluate_key_constant);
    return values;
}

/// Expands the `arguments` of an unsigned field to its values. `arguments[0]` selects the encoding: a list, ranges, or
/// ranges followed by a list.
std::vector<uint64_t> expand_uint_values(const std::vector<uint64_t>& arguments) {
    if (arguments.size() < 2 || arguments[0] == ASCENDC_TPL_UI_LIST)
        return {arguments.begin() + (arguments.empty() ? 0 : 1), arguments.end()};
    constexpr uint64_t kMaxValueCount = 1U << 20U;
    std::vector<uint64_t> values;
    size_t index = 2;
    for (; index + 1 < arguments.size() && index < 2 + 2 * arguments[1]; index += 2) {
        for (uint64_t value = arguments[index]; value <= arguments[index + 1] && values.size() < kMaxValueCount;
             ++value)
            values.push_back(value);
    }
    if (arguments[0] == ASCENDC_TPL_UI_MIX)
        values.insert(values.end(), arguments.begin() + static_cast<ptrdiff_t>(index), arguments.end());
    return values;
}

uint32_t get_field_bit_count(const support::Json& declaration) {
    if (declaration[0] == "UINT_DECL") return evaluate_key_constant(declaration.at(2));
    return declaration[0] == "BOOL_DECL" ? 1 : 8;
}

bool is_declaration(const std::string& kind) { return kind.ends_with("_DECL") && kind != "ARGS_DECL"; }

std::vector<uint64_t> get_selected_values(const support::Json& selection) {
    std::vector<uint64_t> values;
    for (const std::string& token : get_marker_arguments(selection, 2)) {
        if (const auto value = parse_key_constant(token)) values.push_back(*value);
    }
    return selection[0] == "UINT_SEL" ? expand_uint_values(values) : values;
}

}  // namespace

uint64_t evaluate_key_constant(const std::string& text) {
    if (const auto value = parse_key_constant(text)) return *value;
    throw support::BadInput(
        fmt::format("'{}' is part of a tiling key, so it must be a number or a macro that expands to one", text));
}

std::set<std::string> find_unparsable_selections(const support::Json& markers) {
    std::set<std::string> tokens;
    for (const support::Json& marker : markers) {
        if (is_declaration(marker[0])) continue;
        std::ranges::copy_if(get_marker_arguments(marker, 2), std::inserter(tokens, tokens.end()),
                             [](const std::string& token) { return !parse_key_constant(token); });
    }
    return tokens;
}

uint64_t compute_first_selected_key(const support::Json& markers) {
    std::vector<KeyField> fields;
    std::vector<uint64_t> values;
    for (const support::Json& marker : markers) {
        if (!is_declaration(marker[0])) continue;
        fields.push_back({"", get_field_bit_count(marker),
                          marker[0] == "UINT_DECL" ? get_declared_values(marker) : std::vector<uint64_t>{}});
        const auto selection = std::find_if(markers.begin(), markers.end(), [&](const support::Json& candidate) {
            return candidate.size() > 2 && candidate[1] == marker[1] && !is_declaration(candidate[0]) &&
                   !get_selected_values(candidate).empty();
        });
        values.push_back(selection == markers.end() ? 0 : get_selected_values(*selection)[0]);
    }
    return pack_tiling_key(fields, values);
}

std::optional<UnpackedKey> unpack_key(const support::Json& markers, uint64_t key) {
    UnpackedKey result;
    for (const support::Json& marker : markers) {
        if (!is_declaration(marker[0])) continue;
        const uint32_t bit_count = get_field_bit_count(marker);
        uint64_t value = bit_count >= 64 ? key : key & ((1ULL << bit_count) - 1);
        key = bit_count >= 64 ? 0 : key >> bit_count;
        if (marker[0] == "UINT_DECL") {
            const std::vector<uint64_t> declared_values = expand_uint_values(get_declared_values(marker));
            if (value >= declared_values.size()) return std::nullopt;
            value = declared_values[value];
        }
        result.arguments.push_back({marker.at(1), value, marker[0] == "DATATYPE_DECL"});
    }
    if (key != 0) return std::nullopt;

    // The selections may precede the declarations. Each selection extends from one ARGS_SEL to the next.
    for (const support::Json& marker : markers) {
        if (marker[0] == "ARGS_SEL") {
            if (result.is_selected) break;
            result.is_selected = true;
            result.tiling_struct.reset();
        } else if (marker[0] == "TILING_STRUCT_SEL") {
            result.tiling_struct = marker.at(1);
        } else if (result.is_selected && marker.size() > 2 && !is_declaration(marker[0])) {
            const auto argument = std::ranges::find(result.arguments, marker[1].get<std::string>(), &KeyArgument::name);
            if (argument == result.arguments.end()) continue;
            const std::vector<uint64_t> values = get_selected_values(marker);
            result.is_selected =
                get_marker_arguments(marker, 2).empty() || std::ranges::count(values, argument->value) > 0;
        }
    }
    return result;
}

}  // namespace davsim::operators

// The host API headers declare and call the following.
namespace davsim {

uint64_t pack_tiling_key(const std::vector<KeyField>& fields, const std::vector<uint64_t>& values) {
    uint64_t key = 0;
    uint32_t bit_offset = 0;
    for (size_t i = 0; i < std::min(fields.size(), values.size()); bit_offset += fields[i++].bit_count) {
        uint64_t encoded_value = values[i];
        if (!fields[i].declared_values.empty()) {
            const std::vector<uint64_t> declared_values = operators::expand_uint_values(fields[i].declared_values);
            encoded_value = std::ranges::find(declared_values, values[i]) - declared_values.begin();
            if (encoded_value == declared_values.size()) {
                operators::get_host_registry().errors.push_back(
                    {{}, fmt::format("{} is not a declared value of the key's field {}", values[i], fields[i].name)});
                return INVALID_TILING_KEY;
            }
        }
        if (bit_offset + fields[i].bit_count > 64) {
            operators::get_host_registry().errors.push_back({{}, "the key's fields take more than 64 bits"});
            return INVALID_TILING_KEY;
        }
        key |= encoded_value << bit_offset;
    }
    return key;
}

}  // namespace davsim
