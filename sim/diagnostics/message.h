// A message as data: an entry of davsim/rules.def and its typed arguments. It is rendered only when it is written.
#pragma once

#include <concepts>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "davsim/rules.h"

namespace davsim::finding_kind {
#define DAVSIM_KIND(name, id, can_be_accepted, stops_run) inline constexpr std::string_view name = id;
#include "davsim/rules.def"
}  // namespace davsim::finding_kind

namespace davsim::note {
#define DAVSIM_NOTE(name, id, text) inline constexpr MessageTemplate name{id, Severity::None, text};
#include "davsim/rules.def"
}  // namespace davsim::note

namespace davsim::phrase {
#define DAVSIM_PHRASE(name, id, text) inline constexpr MessageTemplate name{id, Severity::None, text};
#include "davsim/rules.def"
}  // namespace davsim::phrase

namespace davsim::diagnostics {

struct KindInfo {
    std::string_view name;
    bool can_be_accepted;
    bool stops_run;
};

std::span<const KindInfo> get_kinds();
/// Returns null if no kind has this `name`.
const KindInfo* find_kind(std::string_view name);
/// Returns all rules, notes and phrases.
std::span<const MessageTemplate* const> get_templates();
/// Returns null if no template has this `id`.
const MessageTemplate* find_template(std::string_view id);
/// Returns the ID of `rule` without the suffix that selects one of its forms: "race.waw" for "race.waw/copies".
std::string_view get_rule_id(const MessageTemplate& rule);
std::string_view get_kind_name(const MessageTemplate& rule);

struct Message;
/// An integer is a `uint64_t` only if it exceeds INT64_MAX, and a `double` is finite, so that a value is unchanged by
/// a round trip through JSON.
using ArgumentValue = std::variant<int64_t, uint64_t, double, std::string, std::shared_ptr<const Message>>;

ArgumentValue make_argument_value(int64_t value);
ArgumentValue make_argument_value(uint64_t value);
ArgumentValue make_argument_value(double value);
ArgumentValue make_argument_value(std::string_view value);
ArgumentValue make_argument_value(const Message& value);

struct Argument {
    std::string name;
    ArgumentValue value;

    bool operator==(const Argument& other) const;
};

struct Message {
    /// Null for the empty message.
    const MessageTemplate* source = nullptr;
    std::vector<Argument> arguments = {};

    bool is_empty() const { return source == nullptr; }
    /// Returns null if there is no argument `name`.
    const ArgumentValue* find_argument(std::string_view name) const;
    /// Whether each placeholder has an argument that it can render.
    bool is_complete() const;
    std::string to_string() const;

    bool operator==(const Message&) const = default;
};

constexpr std::string_view get_placeholder_name(const Placeholder& placeholder) {
    return {placeholder.begin + 1, placeholder.name_end};
}

/// Returns the first placeholder of `text` that has this `name`.
constexpr Placeholder find_placeholder_by_name(const char* text, std::string_view name) {
    Placeholder placeholder = find_placeholder(text);
    while (placeholder.begin != nullptr && get_placeholder_name(placeholder) != name)
        placeholder = find_placeholder(placeholder.end);
    return placeholder;
}

/// Returns the number of distinct placeholder names in `text`.
constexpr size_t count_parameters(const char* text) {
    size_t count = 0;
    for (Placeholder next = find_placeholder(text); next.begin != nullptr; next = find_placeholder(next.end))
        count += find_placeholder_by_name(text, get_placeholder_name(next)).begin == next.begin ? 1 : 0;
    return count;
}

template <typename Value>
constexpr PlaceholderType kPlaceholderType = std::integral<Value>         ? PlaceholderType::Integer
                                             : std::floating_point<Value> ? PlaceholderType::Float
                                                                          : PlaceholderType::Text;

/// Is not constexpr, so a call in a constant expression is a compile error that shows this name.
void report_unknown_parameter_name_or_type();

/// The name of a parameter that has the type `kType` in each of `kTemplates`. Any other name does not compile.
template <PlaceholderType kType, const MessageTemplate&... kTemplates>
struct ParameterName {
    consteval ParameterName(const char* name) : text(name) {
        for (const Placeholder& placeholder : {find_placeholder_by_name(kTemplates.text, name)...}) {
            if (placeholder.begin == nullptr || placeholder.type != kType) report_unknown_parameter_name_or_type();
        }
    }

    const char* text;
};

template <const MessageTemplate&... kTemplates>
struct CheckedArgument {
    template <typename Value>
    CheckedArgument(std::type_identity_t<ParameterName<kPlaceholderType<Value>, kTemplates...>> name,
                    const Value& value) {
        argument.name = name.text;
        if constexpr (std::signed_integral<Value>) argument.value = make_argument_value(int64_t{value});
        else if constexpr (std::unsigned_integral<Value>) argument.value = make_argument_value(uint64_t{value});
        else argument.value = make_argument_value(value);
    }

    Argument argument;
};

template <const MessageTemplate& kTemplate, size_t kCount>
Message make_message(const CheckedArgument<kTemplate> (&arguments)[kCount]) {
    static_assert(count_parameters(kTemplate.text) == kCount, "the template in rules.def has other parameters");
    Message message{&kTemplate};
    for (const auto& checked : arguments) message.arguments.push_back(checked.argument);
    return message;
}

template <const MessageTemplate& kTemplate>
Message make_message() {
    static_assert(count_parameters(kTemplate.text) == 0, "the template in rules.def has parameters");
    return {&kTemplate};
}

/// Makes a message from the template at `index` of `kTemplates`, which all have the same parameters.
template <const MessageTemplate&... kTemplates, size_t kCount>
Message select_message(size_t index, const std::type_identity_t<CheckedArgument<kTemplates...>> (&arguments)[kCount]) {
    static_assert(((count_parameters(kTemplates.text) == kCount) && ...), "a template has other parameters");
    const MessageTemplate* const templates[] = {&kTemplates...};
    Message message{templates[index]};
    for (const auto& checked : arguments) message.arguments.push_back(checked.argument);
    return message;
}

/// Returns the phrase "writes" or "reads".
Message describe_access(bool is_write);
/// Wraps `text`, which was rendered by another version of davsim.
Message make_verbatim_message(std::string_view text);

}  // namespace davsim::diagnostics

namespace davsim {
using diagnostics::make_message;
using diagnostics::select_message;
}  // namespace davsim
