// Rewrites what macros cannot turn into C++: above all `<<<>>>`. Every token keeps its line number.
#pragma once

#include <llvm/Support/FormatVariadic.h>

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "sim/compiler/pass/raw_lexer.h"
#include "sim/support/char_class.h"

namespace davsim::compiler {

using NameSet = std::set<std::string, std::less<>>;

/// Returns the tokens of `source`. Punctuators other than `<<<` and `::` are split into characters, since `>>` may
/// close two template argument lists.
inline std::vector<llvm::StringRef> split_tokens(llvm::StringRef source) {
    std::vector<llvm::StringRef> tokens;
    for (const auto& [kind, text, starts_line] : lex_raw_tokens(source)) {
        if (text.contains('\n')) {
            // Copying or removing a token must not change line numbers, so one character stands for this one.
            tokens.push_back(clang::tok::isStringLiteral(kind) ? text.substr(text.find('"'), 1) : text.take_front());
        } else if (clang::tok::getPunctuatorSpelling(kind) == nullptr || text == "<<<" || text == "::") {
            tokens.push_back(text);
        } else {
            for (size_t i = 0; i < text.size(); ++i) tokens.push_back(text.substr(i, 1));
        }
    }
    return tokens;
}

inline bool is_device_qualifier(llvm::StringRef token) {
    return token == "__aicore__" || token == "__global__" || token.starts_with("__simd_") ||
           token.starts_with("__simt_");
}

class Rewriter {
public:
    Rewriter(llvm::StringRef source, const NameSet& host_device_overloads)
        : source_(source), tokens_(split_tokens(source)), host_device_overloads_(host_device_overloads) {}

    std::string apply_rewrites() {
        for (int i = 0; i < get_token_count(); ++i) {
            if (tokens_[i] == "<<<" && get_token(i - 1) != "operator") rewrite_launch(i);
            if (!host_device_overloads_.empty() && is_device_qualifier(tokens_[i])) rename_device_overloads(i);
            if (tokens_[i] == "int") remove_unused_parameter_pack(i);
            if (tokens_[i] == "aicore") remove_core_attribute(i);
            if (tokens_[i] == "__gm__") rewrite_gm_specialization(i);
            if (tokens_[i] == "MicroAPI") rewrite_legacy_namespace(i);
            if (tokens_[i] == "if" && get_token(i - 1) != "#" && get_token(i + 1) == "(")
                rewrite_tiling_key_condition(i);
        }
        std::string result;
        size_t copied_length = 0;
        for (const auto& [index, text] : replacements_) {
            const size_t offset = tokens_[index].data() - source_.data();
            result.append(source_.slice(copied_length, offset)).append(text);
            copied_length = offset + tokens_[index].size();
        }
        return result.append(source_.drop_front(copied_length));
    }

private:
    int get_token_count() const { return static_cast<int>(tokens_.size()); }
    llvm::StringRef get_token(int index) const {
        return index >= 0 && index < get_token_count() ? tokens_[index] : " ";
    }

    /// Returns the index of the bracket that matches the one at `index`, searching in `direction`, or an out-of-range
    /// index.
    int find_matching_bracket(int index, int direction, llvm::StringRef bracket,
                              llvm::StringRef opposite_bracket) const {
        for (int depth = 0; get_token(index) != " "; index += direction) {
            depth +=
                static_cast<int>(get_token(index) == bracket) - static_cast<int>(get_token(index) == opposite_bracket);
            if (depth == 0) break;
        }
        return index;
    }

    std::string join_tokens(int first, int end) const {
        std::string text;
        for (int i = first; i < end; ++i)
            text.append(i > first && support::is_identifier_char(get_token(i)[0]) &&
                                support::is_identifier_char(text.back())
                            ? " "
                            : "")
                .append(get_token(i));
        return text;
    }

    /// Returns a string literal for each argument of the call at `open_index`: the last identifier outside a subscript
    /// or method call, such as `x` for `(float*)x`, `x.data()` and `cast<T>(x)`.
    std::string format_argument_names(int open_index) const {
        std::string names;
        std::string name;
        for (int i = open_index + 1, depth = 0; get_token(i) != " " && depth >= 0; ++i) {
            const llvm::StringRef current_token = get_token(i);
            depth += static_cast<int>(current_token == "(" || current_token == "{") -
                     static_cast<int>(current_token == ")" || current_token == "}");
            if (depth < 0 || (depth == 0 && current_token == ",")) {
                names += "\"" + std::exchange(name, {}) + "\",";
            } else if (current_token == "[") {
                const int first = std::exchange(i, find_matching_bracket(i, 1, "[", "]"));
                if (const std::string index = join_tokens(first, i + 1);
                    index.find_first_of("\"\\") == std::string::npos)
                    name += index;
            } else if (support::is_identifier_char(current_token[0]) && !current_token.contains('"') &&
                       get_token(i + 1) != "(") {
                name = current_token;
            }
        }
        return names;
    }

    /// `f<T><<<a, b>>>(x)` becomes
    /// `bind_argument_names({"x"}, make_launcher("f", [&](auto... p) { f<T>(p...); }, a, b))(x)`.
    /// The name `f` may also be pasted with `##`, or be the call of a macro.
    void rewrite_launch(int open_index) {
        const int name_end =
            get_token(open_index - 1) == ">" ? find_matching_bracket(open_index - 1, -1, ">", "<") : open_index;
        int name_index =
            (get_token(name_end - 1) == ")" ? find_matching_bracket(name_end - 1, -1, ")", "(") : name_end) - 1;
        while (join_tokens(name_index - 2, name_index) == "##") name_index -= 3;
        int first = name_index;
        while (get_token(first - 1) == "::") first -= support::is_identifier_char(get_token(first - 2)[0]) ? 2 : 1;
        int close_index = open_index + 1;
        while (get_token(close_index) != " " && join_tokens(close_index, close_index + 4) != ">>>(") ++close_index;
        if (!support::is_identifier_char(get_token(name_index)[0]) || get_token(close_index) == " ") return;
        replacements_[first] = "::davsim::bind_argument_names({" + format_argument_names(close_index + 3) +
                               "}, ::davsim::make_launcher(DAVSIM_STRINGIFY(" + join_tokens(name_index, name_end) +
                               "), [&](auto... davsim_arguments) { " + get_token(first).str();
        replacements_[open_index] = "(davsim_arguments...); }, ";
        replacements_[close_index] = "))";
        replacements_[close_index + 1] = replacements_[close_index + 2] = "";
    }

    /// Removes `[aicore]`, which CCE code writes for `__aicore__`. Unlike a subscript, it has no operator after it.
    void remove_core_attribute(int name_index) {
        const llvm::StringRef next = get_token(name_index + 2);
        if (get_token(name_index - 1) != "[" || get_token(name_index + 1) != "]" ||
            !(support::is_identifier_char(next[0]) || next == "#" || next == "::" || next == " "))
            return;
        replacements_[name_index - 1] = replacements_[name_index] = replacements_[name_index + 1] = " ";
    }

    /// `__gm__` is empty, so `struct S<__gm__ T>` would repeat its primary template. It gets an unused address space.
    void rewrite_gm_specialization(int keyword) {
        if ((get_token(keyword - 3) == "struct" || get_token(keyword - 3) == "class") &&
            get_token(keyword - 1) == "<" && get_token(keyword + 2) == ">" &&
            get_token(keyword - 5) == get_token(keyword + 1))
            replacements_[keyword] = "__attribute__((address_space(1)))";
    }

    /// `if (TILING_KEY_IS(a) || TILING_KEY_IS(b))` becomes `if constexpr`, which avoids compiling the code of the other
    /// keys.
    void rewrite_tiling_key_condition(int keyword) {
        for (int index = keyword + 2; get_token(index) == "TILING_KEY_IS"; index += 2) {
            index = find_matching_bracket(index + 1, 1, "(", ")") + 1;
            if (get_token(index) == ")") replacements_[keyword] = "if constexpr";
            if (join_tokens(index, index + 2) != "||") return;
        }
    }

    /// Renames the overloads from `qualifier_index` to the end of the function. Braces followed by a comma or a body
    /// are a member initializer.
    void rename_device_overloads(int qualifier_index) {
        int end = qualifier_index;
        int body_index = -1;
        while (get_token(end) != " " && get_token(end) != ";") {
            const bool is_open_brace = get_token(end) == "{";
            body_index = is_open_brace ? end : -1;
            end = (is_open_brace           ? find_matching_bracket(end, 1, "{", "}")
                   : get_token(end) == "(" ? find_matching_bracket(end, 1, "(", ")")
                                           : end) +
                  1;
            if (is_open_brace && get_token(end) != "," && get_token(end) != "{") break;
        }
        for (int i = qualifier_index; i < end; ++i) {
            if (host_device_overloads_.count(get_token(i)) > 0) replacements_[i] = get_token(i).str() + "_on_core";
        }
        if (body_index >= 0 && get_token(end - 1) == "}") rename_in_macro_expansions(body_index, end - 1);
    }

    /// The text of a macro is outside the function that uses it, so between the braces at `open_index` and
    /// `close_index` each overload's name is itself a macro.
    void rename_in_macro_expansions(int open_index, int close_index) {
        std::string opening = "{";
        std::string closing;
        for (const std::string& name : host_device_overloads_) {
            opening +=
                llvm::formatv(R"x( _Pragma("push_macro(\"{0}\")") _Pragma("davsim_define {0} {0}_on_core"))x", name)
                    .str();
            closing += llvm::formatv(R"x( _Pragma("pop_macro(\"{0}\")"))x", name).str();
        }
        replacements_[open_index] = opening;
        replacements_[close_index] = closing + "}";
    }

    /// Removes `, int...` from `template <typename, int...> typename T> struct S<T<U>>`; `keyword` is the index of
    /// `int`. GCC and the vendor's Clang prefer a specialization `S<X<U>>` to this one, but Clang 22 finds the two
    /// ambiguous unless the pack, which `T<U>` leaves empty, is removed.
    void remove_unused_parameter_pack(int keyword) {
        if (get_token(keyword - 4) != "template" || get_token(keyword - 1) != "," ||
            join_tokens(keyword + 1, keyword + 5) != "...>")
            return;
        const int parameter = keyword + 6;
        const int arguments = parameter + 4;
        if (get_token(parameter + 1) != ">" ||
            join_tokens(arguments, arguments + 6) !=
                llvm::formatv("<{0}<{1}>>", get_token(parameter), get_token(arguments + 3)).str())
            return;
        for (int i = keyword - 1; i < keyword + 4; ++i) replacements_[i] = "";
    }

    /// `MicroAPI` is an alias of `Reg`, but was a namespace in older toolkits. Rewrites source that reopens that
    /// namespace.
    void rewrite_legacy_namespace(int name_index) {
        if (join_tokens(name_index - 4, name_index + 2) == "namespace AscendC{namespace MicroAPI{" ||
            join_tokens(name_index - 3, name_index + 2) == "namespace AscendC::MicroAPI{")
            replacements_[name_index] = "Reg";
    }

    llvm::StringRef source_;
    std::vector<llvm::StringRef> tokens_;
    const NameSet& host_device_overloads_;
    std::map<int, std::string> replacements_;
};

/// `host_device_overloads` names the functions that have both a host and a device definition; they are renamed in
/// device code.
inline std::string rewrite_source(llvm::StringRef source, const NameSet& host_device_overloads) {
    // Most files need no rewrite, and a search is faster than lexing them.
    const bool may_change = !host_device_overloads.empty() || source.contains("<<<") ||
                            source.contains("TILING_KEY_IS") || source.contains("MicroAPI") ||
                            source.contains("int...>") || source.contains("[aicore]") || source.contains("<__gm__ ");
    return may_change ? Rewriter(source, host_device_overloads).apply_rewrites() : source.str();
}

/// Whether `file` is below the `tests` directory of an operator or library. The search stops at the first such root, so
/// the directories above a checkout have no effect.
inline bool is_in_test_directory(llvm::StringRef file) {
    namespace fs = std::filesystem;
    std::error_code error;
    for (fs::path directory = fs::path(file.str()).lexically_normal().parent_path(); directory.has_relative_path();
         directory = directory.parent_path()) {
        if (directory.filename() == "tests") return true;
        const bool is_operator = fs::is_directory(directory / "op_kernel", error) &&
                                 !llvm::StringRef(directory.native()).ends_with("/tests/ut");
        if (is_operator || fs::exists(directory / ".git", error) || fs::is_directory(directory / "tests", error)) break;
    }
    return false;
}

/// In a unit test the tiling key is a variable, so conditions on it must not become `if constexpr`. Only test files and
/// kernel entry files see `__CCE_KT_TEST__`: elsewhere it would enable logging or remove synchronization, unlike on the
/// chip.
inline void rewrite_for_unit_test(llvm::StringRef file, std::string& text) {
    const llvm::StringRef source = text;
    const bool keeps_test_macro =
        source.contains("tikicpulib") || source.contains("__global__") || is_in_test_directory(file);
    for (const RawToken& token : lex_raw_tokens(source)) {
        // Each replacement has the length of the original, so the tokens stay valid.
        char* const position = &text[token.text.data() - source.data()];
        if (token.text == "TILING_KEY_IS") llvm::copy(llvm::StringRef("TILING_KEY_EQ"), position);
        if (token.text == "__CCE_KT_TEST__" && !keeps_test_macro)
            llvm::copy(llvm::StringRef("__NOT_A_TEST___"), position);
    }
}

}  // namespace davsim::compiler
