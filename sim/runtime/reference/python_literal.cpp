#include "sim/runtime/reference/python_literal.h"

#include <fmt/core.h>

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "sim/support/errors.h"

namespace davsim::runtime {
namespace {

constexpr int kMaxNestingDepth = 32;

template <typename Number>
std::optional<Number> parse_number(std::string_view token) {
    if (token.starts_with('+')) token.remove_prefix(1);
    Number number{};
    const auto [end, error] = std::from_chars(token.begin(), token.end(), number);
    return error == std::errc() && end == token.end() ? std::optional(number) : std::nullopt;
}

/// A number that overflows to infinity, such as 1e309, or a power such as -2**-24.
std::optional<support::Json> parse_computed_number(std::string_view text) {
    const size_t operator_index = text.find("**");
    if (operator_index == std::string_view::npos) {
        const std::string terminated(text);
        char* end = nullptr;
        const double value = std::strtod(terminated.c_str(), &end);
        return std::isinf(value) && *end == '\0' ? std::optional<support::Json>(std::in_place, value) : std::nullopt;
    }
    const auto base = parse_number<int64_t>(text.substr(0, operator_index));
    const auto exponent = parse_number<int64_t>(text.substr(operator_index + 2));
    if (!base || !exponent) return std::nullopt;
    // The power binds more tightly than the sign.
    const long double power = std::copysign(std::pow(std::abs(static_cast<long double>(*base)), *exponent), *base);
    if (*exponent >= 0 && power >= -0x1p63L && power < 0x1p63L)
        return std::optional<support::Json>(std::in_place, static_cast<int64_t>(power));
    return std::optional<support::Json>(std::in_place, static_cast<double>(power));
}

class LiteralParser {
public:
    explicit LiteralParser(std::string_view text) : remaining_text_(text) {}

    support::Json parse_literal() { return parse_sequence("", true); }

private:
    [[noreturn]] void throw_syntax_error() const {
        throw support::BadInput(remaining_text_.empty()
                                    ? "the Python literal is truncated"
                                    : fmt::format("not a Python literal at '{}'", remaining_text_.substr(0, 24)));
    }

    /// An empty `token` matches the end of the text.
    bool consume_token(std::string_view token) {
        remaining_text_.remove_prefix(std::min(remaining_text_.size(), remaining_text_.find_first_not_of(" \t\r\n")));
        if (token.empty() ? !remaining_text_.empty() : !remaining_text_.starts_with(token)) return false;
        remaining_text_.remove_prefix(token.size());
        return true;
    }

    template <typename ReadItem>
    bool parse_items(std::string_view closing_token, ReadItem read_item) {
        if (++depth_ > kMaxNestingDepth) throw_syntax_error();
        bool ends_in_comma = true;
        while (!consume_token(closing_token)) {
            if (!ends_in_comma) throw_syntax_error();
            read_item();
            ends_in_comma = consume_token(",");
        }
        --depth_;
        return ends_in_comma;
    }

    /// Only a comma makes a tuple: (1) is 1.
    support::Json parse_sequence(std::string_view closing_token, bool is_tuple) {
        support::Json list = support::Json::array();
        const bool ends_in_comma = parse_items(closing_token, [&] { list.push_back(parse_value()); });
        if (closing_token.empty() && list.empty()) return nullptr;
        return is_tuple && list.size() == 1 && !ends_in_comma ? list[0] : list;
    }

    support::Json parse_dictionary() {
        support::Json object = support::Json::object();
        parse_items("}", [&] {
            const support::Json key = parse_value();
            if (!key.is_string() || !consume_token(":")) throw_syntax_error();
            object[key.get<std::string>()] = parse_value();
        });
        return object;
    }

    support::Json parse_string(char quote) {
        const size_t end = remaining_text_.find(quote);
        if (end == std::string_view::npos) throw_syntax_error();
        return std::exchange(remaining_text_, remaining_text_.substr(end + 1)).substr(0, end);
    }

    /// Parses the argument of a call such as float('inf'), which is how Python spells non-finite values.
    support::Json parse_float_call() {
        const support::Json argument = parse_sequence(")", true);
        if (argument.is_number()) return argument.get<double>();
        const auto number = argument.is_string() ? parse_number<double>(argument.get<std::string>()) : std::nullopt;
        if (!number) throw_syntax_error();
        return *number;
    }

    support::Json parse_scalar() {
        const std::string_view text = remaining_text_.substr(0, remaining_text_.find_first_of(",:)]} \t\r\n"));
        support::Json result;
        // Rejects leading zeros, as Python does. They most likely come from a fraction after a decimal comma.
        if (text.starts_with('0') && parse_number<uint64_t>(text).value_or(0) != 0) throw_syntax_error();
        // Spreadsheets save TRUE and FALSE.
        if (boost::iequals(text, "true") || boost::iequals(text, "false")) result = boost::iequals(text, "true");
        else if (const auto integer = parse_number<int64_t>(text)) result = *integer;
        else if (const auto unsigned_integer = parse_number<uint64_t>(text)) result = *unsigned_integer;
        else if (const auto floating_point = parse_number<double>(text)) result = *floating_point;
        else if (const auto computed = parse_computed_number(text)) result = *computed;
        else if (text != "None") throw_syntax_error();
        remaining_text_.remove_prefix(text.size());
        return result;
    }

    support::Json parse_value() {
        if (consume_token("(")) return parse_sequence(")", true);
        if (consume_token("[")) return parse_sequence("]", false);
        if (consume_token("{")) return parse_dictionary();
        if (consume_token("'")) return parse_string('\'');
        if (consume_token("\"")) return parse_string('"');
        if (consume_token("float(")) return parse_float_call();
        if (consume_token("-float(")) return -parse_float_call().get<double>();
        return parse_scalar();
    }

    std::string_view remaining_text_;
    int depth_ = 0;
};

}  // namespace

support::Json parse_python_literal(std::string_view text) { return LiteralParser(text).parse_literal(); }

}  // namespace davsim::runtime
