#include "sim/support/json_file.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "sim/support/errors.h"

namespace davsim::support {
namespace {

/// The serializer validates strings.
bool is_valid_utf8(const std::string& text) {
    try {
        static_cast<void>(Json(text).dump());
        return true;
    } catch (const Json::type_error&) {
        return false;
    }
}

size_t compute_edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char character : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.size(); ++j) {
            const size_t substitution_cost = diagonal + (std::tolower(character) == std::tolower(b[j - 1]) ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, substitution_cost}));
        }
    }
    return row.back();
}

}  // namespace

std::string format_suggestion(std::string_view name, const std::vector<std::string_view>& candidates) {
    const auto nearest = std::ranges::min_element(
        candidates, {}, [&](std::string_view candidate) { return compute_edit_distance(name, candidate); });
    if (nearest == candidates.end() || compute_edit_distance(name, *nearest) > std::max<size_t>(2, name.size() / 3))
        return "";
    return fmt::format("; did you mean '{}'?", *nearest);
}

std::string format_json(const Json& json, bool indented) {
    return json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
}

JsonValue JsonValue::load_file(const fs::path& file) {
    // Limits the depth because copying and printing recurse. Rejects duplicate keys because the parser would keep only
    // the last.
    constexpr int kMaxNestingDepth = 64;
    std::vector<std::set<std::string>> keys;
    const auto validate_event = [&](int depth, Json::parse_event_t event, const Json& value) {
        if (depth > kMaxNestingDepth)
            throw BadInput(fmt::format("{}: nests deeper than {} levels", file.string(), kMaxNestingDepth));
        if (event == Json::parse_event_t::object_start) keys.emplace_back();
        if (event == Json::parse_event_t::object_end) keys.pop_back();
        if (event == Json::parse_event_t::key && !keys.back().insert(value).second)
            throw BadInput(fmt::format("{}: the key '{}' is given twice", file.string(), value.get<std::string>()));
        return true;
    };
    const std::string text = read_file(file, kMaxTextFileBytes);
    try {
        return {Json::parse(text, validate_event, true, /*ignore_comments=*/true), file};
    } catch (const Json::exception& error) {
        if (text.contains('\0') || !is_valid_utf8(text))
            throw BadInput(fmt::format("{}: is not UTF-8 text; save it as UTF-8", file.string()));
        const std::string_view message = error.what();
        throw BadInput(fmt::format("{}: {}", file.string(), message.substr(message.find("] ") + 2)));
    }
}

JsonValue::JsonValue(Json document, fs::path origin)
    : value_(std::make_shared<const Json>(std::move(document))), file_(std::move(origin)) {}

JsonValue JsonValue::make_child(const Json& value, std::string key) const {
    JsonValue result = *this;
    result.value_ = {value_, &value};
    if (!key_.empty() && !key.starts_with('[')) key.insert(0, ".");
    result.key_ += key;
    return result;
}

std::string JsonValue::format_location() const {
    const std::string origin = file_.filename() == kCommandLine ? kCommandLine : file_.string();
    return fmt::format("{}: {}", origin, key_.empty() ? "" : fmt::format("'{}': ", key_));
}

void JsonValue::throw_error(std::string_view message) const {
    throw BadInput(format_location() + std::string(message));
}

bool JsonValue::is_object() const { return value_->is_object(); }
bool JsonValue::is_array() const { return value_->is_array(); }
bool JsonValue::is_string() const { return value_->is_string(); }

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
    if (!is_object()) throw_error("must be an object");
    const auto found = value_->find(key);
    if (found == value_->end()) return std::nullopt;
    return make_child(*found, std::string(key));
}

JsonValue JsonValue::at(std::string_view key) const {
    if (auto found = find(key)) return *found;
    std::string hint;
    for (const auto& item : value_->items()) {
        if (compute_edit_distance(item.key(), key) <= 1)
            hint = fmt::format("; is '{}' a misspelling of it?", item.key());
    }
    throw_error(fmt::format("the key '{}' is missing{}", key, hint));
}

std::vector<std::pair<std::string, JsonValue>> JsonValue::get_members() const {
    if (!is_object()) throw_error("must be an object");
    std::vector<std::pair<std::string, JsonValue>> result;
    for (const auto& item : value_->items()) result.emplace_back(item.key(), make_child(item.value(), item.key()));
    return result;
}

std::vector<JsonValue> JsonValue::get_elements() const {
    if (!is_array()) throw_error("must be a list");
    std::vector<JsonValue> result;
    for (const Json& element : *value_) result.push_back(make_child(element, fmt::format("[{}]", result.size())));
    return result;
}

void JsonValue::reject_unknown_keys(const std::vector<std::string_view>& keys) const {
    for (const auto& [key, value] : get_members()) {
        if (std::ranges::find(keys, key) == keys.end()) value.throw_error("unknown key" + format_suggestion(key, keys));
    }
}

void JsonValue::check_version() const {
    if (const auto version = find("version"); version && version->get_number() != 1)
        version->throw_error(fmt::format("is {}, but this davsim reads version 1", version->get_number()));
}

std::string JsonValue::get_string() const {
    if (!is_string()) throw_error("must be a string");
    return *value_;
}

bool JsonValue::get_bool() const {
    if (!value_->is_boolean()) throw_error("must be true or false");
    return *value_;
}

double JsonValue::get_number() const {
    if (!value_->is_number())
        throw_error("must be a number" + (is_string() ? fmt::format(", not '{}'", get_string()) : ""));
    return *value_;
}

int64_t JsonValue::get_integer(int64_t min_value, int64_t max_value) const {
    // A long double holds every 64-bit integer exactly.
    const long double value = value_->is_number_integer() ? value_->get<long double>() : get_number();
    if (value != std::floor(value) || value < min_value || value > max_value)
        throw_error(fmt::format("must be an integer from {} to {}", min_value, max_value));
    return static_cast<int64_t>(value);
}

fs::path JsonValue::get_path() const {
    if (get_string().empty() || get_string().find('\0') != std::string::npos) throw_error("must be a path");
    return (file_.parent_path() / get_string()).lexically_normal();
}

}  // namespace davsim::support
