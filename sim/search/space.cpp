#include "sim/search/space.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <random>
#include <set>

#include "sim/support/expression.h"

namespace davsim::search {
namespace {

constexpr int64_t kMaxValue = 1LL << 40;
constexpr int64_t kMaxListLength = 1 << 20;

Range parse_range(const support::JsonValue& json, int64_t min_value, int64_t max_value) {
    const std::vector<support::JsonValue> bounds = json.get_elements();
    if (bounds.size() != 2) json.throw_error("must be [low, high]");
    const int64_t low = bounds[0].get_integer(min_value, max_value);
    return {low, bounds[1].get_integer(low, max_value)};
}

SweepVariable parse_variable(const std::string& name, const support::JsonValue& json) {
    SweepVariable variable{name, {}, {}, {}};
    const support::Json& raw = json.get_json();
    if (json.is_object() && !json.find("values")) {
        json.reject_unknown_keys({"count", "length"});
        variable.segment_count_range = parse_range(json.at("count"), 0, kMaxListLength);
        variable.range = parse_range(json.at("length"), 0, kMaxValue);
    } else if (raw.is_array() && raw.size() == 2 && raw[0].is_number_integer() && raw[1].is_number_integer()) {
        variable.range = parse_range(json, -kMaxValue, kMaxValue);
    } else {
        variable.choices = (json.is_object() ? json.at("values") : json).get_elements();
        if (variable.choices.empty()) json.throw_error("must offer at least one value");
        variable.range = {0, std::ssize(variable.choices) - 1};
    }
    return variable;
}

/// The value of each variable name at one point.
struct Bindings {
    support::VariableValues integer_values;
    std::map<std::string, support::Json> json_values;

    Bindings(const std::vector<SweepVariable>& variables, const SweepPoint& point) {
        for (size_t i = 0; i < variables.size(); ++i) {
            const SweepVariable& variable = variables[i];
            if (variable.segment_count_range) {
                bind_segments(variable.name, point[i]);
                continue;
            }
            const support::Json value =
                variable.choices.empty() ? support::Json(point[i][0]) : variable.choices[point[i][0]].get_json();
            json_values[variable.name] = value;
            if (value.is_number_integer() || value.is_boolean())
                integer_values[variable.name] = value.is_boolean() ? int64_t{value.get<bool>()} : value.get<int64_t>();
        }
    }

    void bind_segments(const std::string& name, const std::vector<int64_t>& lengths) {
        std::vector<int64_t> bounds(lengths.size() + 1);
        std::partial_sum(lengths.begin(), lengths.end(), bounds.begin() + 1);
        integer_values[name + ".count"] = std::ssize(lengths);
        integer_values[name + ".total"] = bounds.back();
        json_values[name + ".lengths"] = lengths;
        json_values[name + ".bounds"] = bounds;
        json_values[name + ".offsets"] = std::vector(bounds.begin(), bounds.end() - 1);
    }
};

void substitute_variables(support::Json& json, const Bindings& bindings) {
    static const std::set<std::string> literal_keys = {"name", "entry", "kernel", "program", "operator", "file"};
    if (json.is_structured()) {
        for (const auto& item : json.items()) {
            if (!item.value().is_string() || !literal_keys.contains(item.key()))
                substitute_variables(item.value(), bindings);
        }
    } else if (json.is_string()) {
        const std::string text = json;
        if (const auto binding = bindings.json_values.find(text); binding != bindings.json_values.end())
            json = binding->second;
        else if (const auto number = support::evaluate_expression(text, bindings.integer_values)) json = *number;
    }
}

/// Generates the values of each tensor that is marked `sorted` or `unique`. Returns false if its range has too few
/// values.
bool generate_constrained_values(support::Json& json, const fs::path& file, std::mt19937_64& random) {
    if (!json.is_structured()) return true;
    if (!json.contains("range") || (!json.contains("sorted") && !json.contains("unique"))) {
        return std::ranges::all_of(
            json, [&](support::Json& member) { return generate_constrained_values(member, file, random); });
    }
    const support::JsonValue tensor(json, file);
    const auto is_enabled = [&](const char* key) { return tensor.find(key) && tensor.at(key).get_bool(); };
    int64_t element_count = 1;
    for (const support::JsonValue& dimension : tensor.at("shape").get_elements())
        element_count = std::min(element_count * dimension.get_integer(0, kMaxListLength), kMaxListLength + 1);
    if (element_count > kMaxListLength) tensor.throw_error("a sorted or unique tensor may have at most 2^20 elements");
    const Range range = parse_range(tensor.at("range"), -kMaxValue, kMaxValue);
    const int64_t range_size = range.high - range.low + 1;
    if (is_enabled("unique") && element_count > range_size) return false;

    // A sparse Fisher-Yates shuffle of the range, which stores only the swapped indices.
    std::map<int64_t, int64_t> swapped;
    const auto get_element = [&](int64_t index) -> int64_t& { return swapped.try_emplace(index, index).first->second; };
    std::vector<int64_t> values;
    for (int64_t i = 0; i < element_count; ++i) {
        if (is_enabled("unique"))
            std::swap(get_element(i), get_element(i + static_cast<int64_t>(random() % (range_size - i))));
        values.push_back(range.low +
                         (is_enabled("unique") ? get_element(i) : static_cast<int64_t>(random() % range_size)));
    }
    if (is_enabled("sorted")) std::ranges::sort(values);
    for (const char* key : {"range", "sorted", "unique"}) json.erase(key);
    json["values"] = values;
    return true;
}

std::optional<support::Json> instantiate_case(const support::JsonValue& source, const Bindings& bindings,
                                              uint64_t seed) {
    support::Json json = source.get_json();
    for (const char* key : {"sweep", "where", "expect"}) json.erase(key);
    substitute_variables(json, bindings);
    if (json.contains("program") && json.contains("args")) {
        for (support::Json& argument : json["args"])
            argument = argument.is_string() ? argument : support::Json(argument.dump());
    }
    std::mt19937_64 random(seed);
    return generate_constrained_values(json, source.get_file(), random) ? std::optional(json) : std::nullopt;
}

/// Returns whether the instantiated `json` changes when the variable `name` is unbound.
bool is_used(const std::string& name, support::Json json, const std::vector<SweepVariable>& variables) {
    SweepPoint point;
    for (const SweepVariable& variable : variables) point.push_back({variable.range.low});
    Bindings bindings(variables, point);
    json.erase("sweep");
    support::Json unbound_json = json;
    substitute_variables(json, bindings);
    const auto belongs_to_variable = [&](const auto& entry) {
        return entry.first == name || entry.first.starts_with(name + '.');
    };
    std::erase_if(bindings.integer_values, belongs_to_variable);
    std::erase_if(bindings.json_values, belongs_to_variable);
    substitute_variables(unbound_json, bindings);
    return json != unbound_json;
}

}  // namespace

SweepSpace::SweepSpace(support::JsonValue json) : json_(std::move(json)) {
    if (!json_.find("sweep"))
        json_.throw_error(
            R"(there is nothing to sweep; give --range N=1:5000, or "sweep": {"N": [1, 5000]} in a case)");
    for (const auto& [name, value] : json_.at("sweep").get_members()) variables_.push_back(parse_variable(name, value));
    if (variables_.empty()) json_.at("sweep").throw_error("must name a variable");
    if (const auto where = json_.find("where"))
        constraints_ = where->is_string() ? std::vector{*where} : where->get_elements();
    // Rejects unused variables, because a misspelled name would make every point the same case.
    for (const SweepVariable& variable : variables_) {
        if (!is_used(variable.name, json_.get_json(), variables_))
            json_.at("sweep").at(variable.name).throw_error("nothing in the case uses this variable");
    }
}

bool SweepSpace::is_allowed(const SweepPoint& point) const {
    const Bindings bindings(variables_, point);
    for (const support::JsonValue& constraint : constraints_) {
        const auto constraint_value = support::evaluate_expression(constraint.get_string(), bindings.integer_values);
        if (!constraint_value) constraint.throw_error("is not an expression over the sweep's numbers");
        if (*constraint_value == 0) return false;
    }
    return instantiate_case(json_, bindings, 0).has_value();
}

support::JsonValue SweepSpace::make_case(const SweepPoint& point, uint64_t seed) const {
    return {*instantiate_case(json_, {variables_, point}, seed), json_.get_file()};
}

std::string SweepSpace::format_point(const SweepPoint& point) const {
    std::vector<std::string> assignments;
    const Bindings bindings(variables_, point);
    for (const SweepVariable& variable : variables_)
        assignments.push_back(
            variable.name + "=" +
            bindings.json_values.at(variable.name + (variable.segment_count_range ? ".lengths" : "")).dump());
    return fmt::to_string(fmt::join(assignments, " "));
}

}  // namespace davsim::search
