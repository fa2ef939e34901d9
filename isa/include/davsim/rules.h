// The rules of rules.def as constants, and the calls through which the drop-in headers report them.
#pragma once

#include <cstdint>
#include <type_traits>

/// Reports the rule `id` and continues. It is followed by one `const char*` or `int64_t` for each placeholder of the
/// rule's template. Call it through `report_rule`, which checks those.
extern "C" void davsim_report_rule(bool is_error, const char* id, ...);

namespace davsim {

/// Notes and phrases have the severity `None`.
enum class Severity : uint8_t { Error, Warning, None };

/// One entry of rules.def.
struct MessageTemplate {
    const char* id;
    Severity severity;
    const char* text;
};

namespace rule {
#define DAVSIM_RULE(name, id, severity, text) inline constexpr MessageTemplate name{id, Severity::severity, text};
#include "davsim/rules.def"
}  // namespace rule

enum class PlaceholderType : uint8_t { Text, Integer, Float };

/// A `{name}` or `{name:format}` in a template. `begin` is null if there is none.
struct Placeholder {
    const char* begin = nullptr;     ///< at the opening brace
    const char* name_end = nullptr;  ///< at the colon or the closing brace
    const char* end = nullptr;       ///< after the closing brace
    PlaceholderType type = PlaceholderType::Text;
};

/// Returns the first placeholder of `text`.
constexpr Placeholder find_placeholder(const char* text) {
    while (*text != '\0' && *text != '{') ++text;
    if (*text == '\0') return {};
    const char* name_end = text;
    while (*name_end != ':' && *name_end != '}') ++name_end;
    if (*name_end == '}') return {text, name_end, name_end + 1, PlaceholderType::Text};
    const char* last = name_end;
    while (*last != '}') ++last;
    return {text, name_end, last + 1, last[-1] == 'g' ? PlaceholderType::Float : PlaceholderType::Integer};
}

/// The type that `davsim_report_rule` receives in place of a `Value`.
template <typename Value>
using AbiArgument = std::conditional_t<std::is_pointer_v<Value>, const char*, int64_t>;

/// Whether `text` has exactly one placeholder of the matching type for each of `Values`.
template <typename... Values>
constexpr bool has_placeholders_for(const char* text) {
    const bool is_text[] = {std::is_pointer_v<Values>..., false};
    for (unsigned i = 0; i != sizeof...(Values); ++i) {
        const Placeholder placeholder = find_placeholder(text);
        if (placeholder.begin == nullptr ||
            placeholder.type != (is_text[i] ? PlaceholderType::Text : PlaceholderType::Integer))
            return false;
        text = placeholder.end;
    }
    return find_placeholder(text).begin == nullptr;
}

/// Reports `kRule` with the severity that `is_error` selects. `values` are in the order of the rule's placeholders.
template <const MessageTemplate& kRule, typename... Values>
void report_rule_as(bool is_error, Values... values) {
    static_assert(has_placeholders_for<Values...>(kRule.text), "the values do not match the template in rules.def");
    constexpr const char* kId = kRule.id;
    davsim_report_rule(is_error, kId, static_cast<AbiArgument<Values>>(values)...);
}

/// Reports `kRule` with its default severity.
template <const MessageTemplate& kRule, typename... Values>
void report_rule(Values... values) {
    constexpr bool kIsError = kRule.severity == Severity::Error;
    report_rule_as<kRule>(kIsError, values...);
}

}  // namespace davsim
