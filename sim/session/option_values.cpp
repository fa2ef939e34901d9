#include "sim/session/option_values.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "sim/runtime/reference/python_literal.h"
#include "sim/support/errors.h"

namespace davsim::session {
namespace {

/// Parses `text` as a number, a boolean or a list. Any other text becomes a string.
support::Json parse_option_value(const std::string& text) {
    if (text == "true" || text == "false") return text == "true";
    try {
        return text.empty() ? support::Json(text) : runtime::parse_python_literal(text);
    } catch (const support::BadInput&) {
        return text;
    }
}

support::Json parse_tensor_spec(const std::string& spec) {
    if (spec == "none") return nullptr;
    if (support::has_extension(spec, ".npy")) return {{"file", fs::absolute(spec)}};
    // The pattern does not cover the values, since std::regex recurses once per character and could overflow the stack.
    static const std::regex spec_pattern(R"((\w+)\[([^\]]*)\](?:$|:(?=.)))");
    std::smatch match;
    if (!std::regex_search(spec, match, spec_pattern, std::regex_constants::match_continuous))
        throw support::BadInput(fmt::format(
            "'{}' is not a tensor; give FILE.npy, float16[32,4096], int32[8]:0..99 or int32[3]:0,2,5", spec));
    support::Json tensor = {{"dtype", match.str(1)}, {"shape", parse_value_list(match[2])}};
    const std::string values = match.suffix();
    if (const size_t range_separator = values.rfind(".."); range_separator != std::string::npos)
        tensor["range"] = {parse_option_value(values.substr(0, range_separator)),
                           parse_option_value(values.substr(range_separator + 2))};
    else if (!values.empty()) tensor["values"] = parse_value_list(values);
    return tensor;
}

std::pair<std::string, std::string> split_assignment(const Option& option, const std::string& assignment) {
    const size_t equals_offset = assignment.find('=');
    if (equals_offset == std::string::npos)
        throw support::BadInput(fmt::format("{} {}: expected NAME=...", option.format_name(), assignment));
    return {assignment.substr(0, equals_offset), assignment.substr(equals_offset + 1)};
}

}  // namespace

support::Json parse_value_list(const std::string& text) {
    support::Json values = support::Json::array();
    std::istringstream stream(text);
    for (std::string token; std::getline(stream >> std::ws, token, ',');) values.push_back(parse_option_value(token));
    return values;
}

support::Json convert_negated_switch(const Option& /*option*/, const support::Json& /*argument*/) { return false; }

support::Json convert_on_off(const Option& option, const support::Json& argument) {
    if (argument != "on" && argument != "off")
        throw support::BadInput(fmt::format("{} must be 'on' or 'off'", option.format_name()));
    return argument == "on";
}

support::Json convert_literal(const Option& /*option*/, const support::Json& argument) {
    return parse_option_value(argument.get<std::string>());
}

support::Json convert_macros(const Option& /*option*/, const support::Json& arguments) {
    support::Json macros = support::Json::object();
    for (const std::string& macro : arguments.get<std::vector<std::string>>()) {
        const size_t equals_offset = macro.find('=');
        macros[macro.substr(0, equals_offset)] =
            equals_offset == std::string::npos ? "1" : macro.substr(equals_offset + 1);
    }
    return macros;
}

support::Json convert_named_values(const Option& option, const support::Json& arguments) {
    support::Json values = support::Json::object();
    for (const std::string& assignment : arguments.get<std::vector<std::string>>()) {
        const auto [name, text] = split_assignment(option, assignment);
        values[name] = parse_option_value(text);
    }
    return values;
}

support::Json convert_named_tensors(const Option& option, const support::Json& arguments) {
    support::Json tensors = support::Json::object();
    for (const std::string& assignment : arguments.get<std::vector<std::string>>()) {
        const auto [name, spec] = split_assignment(option, assignment);
        tensors[name].push_back(parse_tensor_spec(spec));
    }
    for (support::Json& tensor_list : tensors) {
        if (tensor_list.size() == 1) tensor_list = support::Json(tensor_list.front());
    }
    return tensors;
}

}  // namespace davsim::session
