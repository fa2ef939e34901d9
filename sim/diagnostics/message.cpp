#include "sim/diagnostics/message.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <stdexcept>
#include <unordered_map>

namespace davsim::diagnostics {
namespace {

constexpr KindInfo kKinds[] = {
#define DAVSIM_KIND(name, id, can_be_accepted, stops_run) {id, can_be_accepted, stops_run},
#include "davsim/rules.def"
};

constexpr const MessageTemplate* kAllTemplates[] = {
#define DAVSIM_RULE(name, id, severity, text) &rule::name,
#define DAVSIM_NOTE(name, id, text) &note::name,
#define DAVSIM_PHRASE(name, id, text) &phrase::name,
#include "davsim/rules.def"
};

using NestedMessage = std::shared_ptr<const Message>;

bool can_render(const Placeholder& placeholder, const ArgumentValue& value) {
    if (std::holds_alternative<double>(value)) return placeholder.type == PlaceholderType::Float;
    if (std::holds_alternative<NestedMessage>(value)) return placeholder.type == PlaceholderType::Text;
    if (std::holds_alternative<std::string>(value)) return placeholder.type != PlaceholderType::Integer;
    return placeholder.type == PlaceholderType::Integer;
}

std::string format_value(const Placeholder& placeholder, const ArgumentValue& value) {
    if (const auto* text = std::get_if<std::string>(&value)) return *text;
    if (const auto* nested = std::get_if<NestedMessage>(&value)) return (*nested)->to_string();
    const std::string format = '{' + std::string(placeholder.name_end, placeholder.end);
    if (const auto* number = std::get_if<double>(&value)) return std::vformat(format, std::make_format_args(*number));
    if (const auto* number = std::get_if<int64_t>(&value)) return std::vformat(format, std::make_format_args(*number));
    return std::vformat(format, std::make_format_args(std::get<uint64_t>(value)));
}

}  // namespace

std::span<const KindInfo> get_kinds() { return kKinds; }

const KindInfo* find_kind(std::string_view name) {
    const KindInfo* const kind = std::ranges::find(kKinds, name, &KindInfo::name);
    return kind == std::end(kKinds) ? nullptr : kind;
}

std::span<const MessageTemplate* const> get_templates() { return kAllTemplates; }

const MessageTemplate* find_template(std::string_view id) {
    // The index is never destroyed, because a program's static destructors may still launch kernels.
    static const auto* const templates_by_id = [] {
        auto* const index = new std::unordered_map<std::string_view, const MessageTemplate*>;
        for (const MessageTemplate* entry : kAllTemplates) index->emplace(entry->id, entry);
        return index;
    }();
    const auto entry = templates_by_id->find(id);
    return entry == templates_by_id->end() ? nullptr : entry->second;
}

std::string_view get_rule_id(const MessageTemplate& rule) {
    const std::string_view id = rule.id;
    return id.substr(0, id.find('/'));
}

std::string_view get_kind_name(const MessageTemplate& rule) {
    const std::string_view id = rule.id;
    return id.substr(0, id.find('.'));
}

ArgumentValue make_argument_value(int64_t value) { return value; }

ArgumentValue make_argument_value(uint64_t value) {
    if (value > INT64_MAX) return value;
    return static_cast<int64_t>(value);
}

ArgumentValue make_argument_value(double value) {
    if (std::isfinite(value)) return value;
    return std::format("{}", value);
}

ArgumentValue make_argument_value(std::string_view value) { return std::string(value); }
ArgumentValue make_argument_value(const Message& value) { return std::make_shared<const Message>(value); }

bool Argument::operator==(const Argument& other) const {
    const auto* const nested = std::get_if<NestedMessage>(&value);
    const auto* const other_nested = std::get_if<NestedMessage>(&other.value);
    return name == other.name &&
           (nested != nullptr && other_nested != nullptr ? **nested == **other_nested : value == other.value);
}

const ArgumentValue* Message::find_argument(std::string_view name) const {
    const auto argument = std::ranges::find(arguments, name, &Argument::name);
    return argument == arguments.end() ? nullptr : &argument->value;
}

bool Message::is_complete() const {
    if (is_empty()) return true;
    for (Placeholder next = find_placeholder(source->text); next.begin != nullptr; next = find_placeholder(next.end)) {
        const ArgumentValue* const value = find_argument(get_placeholder_name(next));
        if (value == nullptr || !can_render(next, *value)) return false;
    }
    return true;
}

std::string Message::to_string() const {
    if (is_empty()) return "";
    if (!is_complete()) throw std::logic_error(std::format("the message '{}' lacks an argument", source->id));
    std::string text;
    const char* rest = source->text;
    for (Placeholder next = find_placeholder(rest); next.begin != nullptr; next = find_placeholder(rest)) {
        text.append(rest, next.begin).append(format_value(next, *find_argument(get_placeholder_name(next))));
        rest = next.end;
    }
    return text + rest;
}

Message describe_access(bool is_write) {
    return is_write ? make_message<phrase::kWrites>() : make_message<phrase::kReads>();
}

Message make_verbatim_message(std::string_view text) {
    return text.empty() ? Message{} : make_message<phrase::kVerbatim>({{"text", text}});
}

}  // namespace davsim::diagnostics
