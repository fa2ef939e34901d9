#include "sim/support/expression.h"

#include <algorithm>
#include <charconv>

namespace davsim::support {
namespace {

struct Operator {
    std::string_view symbol;
    int precedence;
    int64_t (*apply)(int64_t, int64_t);
};

// An operator must precede any operator whose symbol is a prefix of its own, such as "<=" before "<".
constexpr Operator kOperators[] = {
    {"||", 1, [](int64_t a, int64_t b) -> int64_t { return a != 0 || b != 0; }},
    {"&&", 2, [](int64_t a, int64_t b) -> int64_t { return a != 0 && b != 0; }},
    {"==", 3, [](int64_t a, int64_t b) -> int64_t { return a == b; }},
    {"!=", 3, [](int64_t a, int64_t b) -> int64_t { return a != b; }},
    {"<=", 4, [](int64_t a, int64_t b) -> int64_t { return a <= b; }},
    {">=", 4, [](int64_t a, int64_t b) -> int64_t { return a >= b; }},
    {"<", 4, [](int64_t a, int64_t b) -> int64_t { return a < b; }},
    {">", 4, [](int64_t a, int64_t b) -> int64_t { return a > b; }},
    {"+", 5, [](int64_t a, int64_t b) { return a + b; }},
    {"-", 5, [](int64_t a, int64_t b) { return a - b; }},
    {"*", 6, [](int64_t a, int64_t b) { return a * b; }},
    {"/", 6, [](int64_t a, int64_t b) { return b == 0 || b == -1 ? a * b : a / b; }},
    {"%", 6, [](int64_t a, int64_t b) { return b == 0 || b == -1 ? 0 : a % b; }},
};
/// Limits the parser's recursion depth.
constexpr size_t kMaxExpressionLength = 1000;

class Parser {
public:
    Parser(std::string_view text, const VariableValues& values) : remaining_text_(text), values_(values) {}

    std::optional<int64_t> parse_expression() {
        const int64_t value = parse_binary(1);
        skip_spaces();
        return is_valid_ && uses_variable_ && remaining_text_.empty() ? std::optional(value) : std::nullopt;
    }

private:
    void skip_spaces() {
        remaining_text_.remove_prefix(std::min(remaining_text_.find_first_not_of(' '), remaining_text_.size()));
    }

    bool consume_token(std::string_view symbol) {
        skip_spaces();
        const bool found = remaining_text_.starts_with(symbol);
        if (found) remaining_text_.remove_prefix(symbol.size());
        return found;
    }

    int64_t parse_binary(int precedence) {
        int64_t value = parse_operand();
        for (;;) {
            const auto* next_operator = std::ranges::find_if(kOperators, [&](const Operator& candidate) {
                return candidate.precedence >= precedence && consume_token(candidate.symbol);
            });
            if (next_operator == std::end(kOperators)) return value;
            value = next_operator->apply(value, parse_binary(next_operator->precedence + 1));
        }
    }

    int64_t parse_operand() {
        if (consume_token("-")) return -parse_operand();
        if (consume_token("!")) return parse_operand() == 0 ? 1 : 0;
        if (consume_token("(")) {
            const int64_t value = parse_binary(1);
            is_valid_ = consume_token(")") && is_valid_;
            return value;
        }
        const auto* end = std::ranges::find_if(remaining_text_, [](unsigned char character) {
            return std::isalnum(character) == 0 && character != '_' && character != '.';
        });
        const std::string_view token(remaining_text_.begin(), end);
        remaining_text_.remove_prefix(token.size());
        if (const auto found = values_.find(token); found != values_.end()) {
            uses_variable_ = true;
            return found->second;
        }
        int64_t number = 0;
        const auto [parse_end, error] = std::from_chars(token.begin(), token.end(), number);
        is_valid_ = is_valid_ && error == std::errc{} && parse_end == token.end();
        return number;
    }

    std::string_view remaining_text_;
    const VariableValues& values_;
    bool is_valid_ = true;
    bool uses_variable_ = false;
};

}  // namespace

std::optional<int64_t> evaluate_expression(std::string_view text, const VariableValues& values) {
    return text.size() > kMaxExpressionLength ? std::nullopt : Parser(text, values).parse_expression();
}

}  // namespace davsim::support
