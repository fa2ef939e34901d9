// Finds the tiling macros and struct names in the preprocessed tokens of a kernel. For the result's members, see
// sim/operator/kernel_metadata_scan.h.
#pragma once

#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/TokenConcatenation.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/JSON.h>

#include <set>
#include <string>
#include <vector>

namespace davsim::compiler {

class KernelMetadataScanner {
public:
    /// The last of `tokens` is the end of the file.
    KernelMetadataScanner(const clang::Preprocessor& preprocessor, const std::vector<clang::Token>& tokens)
        : preprocessor_(preprocessor), concatenation_(preprocessor), tokens_(tokens) {}

    llvm::json::Object scan_tokens(const llvm::StringSet<>& class_names) const {
        llvm::json::Object metadata{{"reads_key", false}};
        llvm::json::Array keyed_structs;
        llvm::json::Array template_key;
        std::set<std::string> keys;
        std::set<std::string> defined;
        std::set<std::string> referenced;
        for (size_t i = 0; i < tokens_.size(); ++i) {
            if (tokens_[i].isNot(clang::tok::identifier)) continue;
            llvm::StringRef name = tokens_[i].getIdentifierInfo()->getName();
            if (name == "TILING_KEY_IS" || name == "TILING_KEY_LIST") {
                for (const std::string& key : parse_arguments(i)) keys.insert(key);
            } else if (name == "TILING_KEY_VAR") {
                metadata["reads_key"] = true;
            } else if (name == "REGISTER_TILING_DEFAULT") {
                metadata["default_struct"] = llvm::join(parse_arguments(i), ",");
            } else if (name == "REGISTER_TILING_FOR_TILINGKEY") {
                keyed_structs.push_back(llvm::json::Array(parse_arguments(i)));
                // The condition mentions TILING_KEY_VAR, but the kernel does not evaluate it.
                while (!tokens_[i].isOneOf(clang::tok::comma, clang::tok::eof)) ++i;
            } else if ((name.ends_with("_DECL") || name.ends_with("_SEL")) && name.consume_front("ASCENDC_TPL_")) {
                std::vector<std::string> marker;
                if (!name.starts_with("ARGS_") && name != "SEL") marker = parse_arguments(i);
                marker.insert(marker.begin(), name.str());
                template_key.push_back(llvm::json::Array(marker));
            } else if (class_names.contains(name)) {
                referenced.emplace(name);
                if (is_definition(i)) defined.emplace(name);
            }
        }
        metadata["keyed_structs"] = std::move(keyed_structs);
        metadata["template_key"] = std::move(template_key);
        metadata["keys"] = llvm::json::Array(keys);
        metadata["defined"] = llvm::json::Array(defined);
        metadata["named"] = llvm::json::Array(referenced);
        return metadata;
    }

private:
    /// Returns the text of each argument in the parentheses after the token `name_index`, if there are any.
    std::vector<std::string> parse_arguments(size_t name_index) const {
        if (tokens_[name_index + 1].isNot(clang::tok::l_paren)) return {};
        std::vector<std::string> arguments(1);
        for (size_t i = name_index + 2, depth = 1; tokens_[i].isNot(clang::tok::eof); ++i) {
            const clang::Token& token = tokens_[i];
            if (token.is(clang::tok::l_paren)) ++depth;
            if (token.is(clang::tok::r_paren) && --depth == 0) break;
            if (depth == 1 && token.is(clang::tok::comma)) {
                arguments.emplace_back();
                continue;
            }
            const bool needs_space = token.hasLeadingSpace() || token.isAtStartOfLine() ||
                                     concatenation_.AvoidConcat(tokens_[i - 2], tokens_[i - 1], token);
            if (needs_space && !arguments.back().empty()) arguments.back() += ' ';
            arguments.back() += llvm::json::fixUTF8(preprocessor_.getSpelling(token));
        }
        return arguments;
    }

    /// Whether the identifier at `index` is the name that a class, a namespace or an alias defines.
    bool is_definition(size_t index) const {
        namespace tok = clang::tok;
        if (index == 0) return false;
        if (tokens_[index - 1].is(tok::kw_using)) return tokens_[index + 1].isNot(tok::coloncolon);
        const clang::Token& next = tokens_[index + 1];
        const bool is_final = next.is(tok::identifier) && next.getIdentifierInfo()->isStr("final");
        if (!is_final && !next.isOneOf(tok::l_brace, tok::colon)) return false;
        while (index > 2 && tokens_[index - 1].is(tok::coloncolon)) index -= 2;
        // A closing bracket is the end of an attribute.
        return tokens_[index - 1].isOneOf(tok::kw_struct, tok::kw_class, tok::kw_union, tok::kw_namespace, tok::r_paren,
                                          tok::r_square);
    }

    const clang::Preprocessor& preprocessor_;
    clang::TokenConcatenation concatenation_;
    const std::vector<clang::Token>& tokens_;
};

}  // namespace davsim::compiler
