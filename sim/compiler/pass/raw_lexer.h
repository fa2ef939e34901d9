// Clang's lexer on the text of one file, without preprocessing.
#pragma once

#include <clang/Lex/Lexer.h>

#include <vector>

namespace davsim::compiler {

struct RawToken {
    clang::tok::TokenKind kind;
    llvm::StringRef text;  ///< a part of the lexed text
    bool starts_line;
};

/// Returns the tokens of `source`, which must be followed by a NUL character.
inline std::vector<RawToken> lex_raw_tokens(llvm::StringRef source, bool keeps_comments = false) {
    clang::LangOptions options;
    options.CPlusPlus = options.CPlusPlus11 = options.CPlusPlus14 = options.CPlusPlus17 = true;
    options.LineComment = options.RawStringLiterals = true;
    options.CUDA = true;  // Makes `<<<` one token.
    clang::Lexer lexer({}, options, source.begin(), source.begin(), source.end());
    lexer.SetCommentRetentionState(keeps_comments);
    std::vector<RawToken> tokens;
    clang::Token token;
    for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
        const llvm::StringRef text(lexer.getBufferLocation() - token.getLength(), token.getLength());
        // Clang counts a line continuation as a part of the token that directly follows it.
        const llvm::StringRef trimmed = text.ltrim("\\ \t\r\n");
        if (!trimmed.empty()) tokens.push_back({token.getKind(), trimmed, token.isAtStartOfLine()});
    }
    return tokens;
}

/// Returns the first token after `#name` in each such directive, whatever the conditions around it.
inline std::vector<RawToken> find_directive_operands(llvm::StringRef source, llvm::StringRef name) {
    const std::vector<RawToken> tokens = lex_raw_tokens(source);
    std::vector<RawToken> operands;
    for (size_t i = 0; i + 2 < tokens.size(); ++i) {
        if (tokens[i].kind == clang::tok::hash && tokens[i].starts_line && tokens[i + 1].text == name)
            operands.push_back(tokens[i + 2]);
    }
    return operands;
}

}  // namespace davsim::compiler
