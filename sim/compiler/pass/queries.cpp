// Front-end actions that replace compilation, and write facts about the source to the output file.
#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include <algorithm>
#include <memory>

#include "sim/compiler/pass/api_listing.h"
#include "sim/compiler/pass/kernel_metadata.h"
#include "sim/compiler/pass/raw_lexer.h"
#include "sim/compiler/pass/source_loader.h"

namespace davsim::compiler {
namespace {

class Query : public clang::PluginASTAction {
protected:
    virtual void write_result(clang::CompilerInstance& compiler, llvm::raw_ostream& output) = 0;

    bool ParseArgs(const clang::CompilerInstance& /*compiler*/, const std::vector<std::string>& arguments) override {
        arguments_ = arguments;
        return true;
    }
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                          llvm::StringRef /*file*/) override {
        return std::make_unique<clang::ASTConsumer>();
    }
    void ExecuteAction() override {
        if (const auto output = getCompilerInstance().createDefaultOutputFile())
            write_result(getCompilerInstance(), *output);
    }

    /// The last token is the end of the file.
    std::vector<clang::Token> preprocess_source() {
        clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
        preprocessor.EnterMainSourceFile();
        std::vector<clang::Token> tokens;
        do preprocessor.Lex(tokens.emplace_back());
        while (tokens.back().isNot(clang::tok::eof));
        return tokens;
    }

    /// Returns the text of `path` as it is on disk. Reports an error if it cannot be read.
    std::string read_input(llvm::StringRef path) {
        record_input(path);
        const auto buffer = getCompilerInstance().getFileManager().getBufferForFile(path);
        if (buffer) return (*buffer)->getBuffer().str();
        getCompilerInstance().getDiagnostics().Report(clang::diag::err_cannot_open_file)
            << path << buffer.getError().message();
        return "";
    }

    const std::vector<std::string>& get_arguments() const { return arguments_; }

private:
    std::vector<std::string> arguments_;
};

/// Writes the preprocessed tokens, one a line.
class TokenQuery : public Query {
    void write_result(clang::CompilerInstance& compiler, llvm::raw_ostream& output) override {
        for (const clang::Token& token : preprocess_source())
            output << compiler.getPreprocessor().getSpelling(token) << '\n';
    }
};

/// The arguments are the names of the classes to look for.
class KernelMetadataQuery : public Query {
    void write_result(clang::CompilerInstance& compiler, llvm::raw_ostream& output) override {
        llvm::StringSet<> class_names;
        class_names.insert_range(get_arguments());
        const std::vector<clang::Token> tokens = preprocess_source();
        output << llvm::json::Value(KernelMetadataScanner(compiler.getPreprocessor(), tokens).scan_tokens(class_names));
    }
};

/// Writes a JSON object with the `declarations` of the source and the names of `macros`. The first argument is the
/// directory of the API's headers. The others are the headers whose macros are listed, since no one translation unit
/// can include the headers of kernels, operators and host code.
class ApiQuery : public Query {
    void write_result(clang::CompilerInstance& compiler, llvm::raw_ostream& output) override {
        // NOLINTNEXTLINE(bugprone-parent-virtual-call): this query needs the parser, which Query skips.
        ASTFrontendAction::ExecuteAction();
        ApiLister lister(compiler.getASTContext(), get_arguments().front());
        lister.list_namespace(*compiler.getASTContext().getTranslationUnitDecl(), "");
        llvm::json::Array macros;
        for (const std::string& header : llvm::drop_begin(get_arguments())) {
            const std::string text = read_input(header);
            for (const RawToken& name : find_directive_operands(text, "define")) macros.push_back(name.text.str());
        }
        output << llvm::json::Value(
            llvm::json::Object{{"declarations", std::move(lister.entries)}, {"macros", std::move(macros)}});
    }
};

/// Writes the path and the text of files, each NUL-terminated, with spaces in place of comments. The files are the
/// arguments, or else the main file and the user headers that it includes under any condition.
class UncommentedTextQuery : public Query {
    void write_result(clang::CompilerInstance& compiler, llvm::raw_ostream& output) override {
        for (const std::string& path : get_arguments()) write_file(path, output);
        const clang::SourceManager& sources = compiler.getSourceManager();
        if (get_arguments().empty())
            write_with_includes(*sources.getFileEntryRefForID(sources.getMainFileID()), output);
    }

    std::string write_file(llvm::StringRef path, llvm::raw_ostream& output) {
        std::string text = read_input(path);
        std::replace(text.begin(), text.end(), '\0', ' ');
        for (const RawToken& token : lex_raw_tokens(text, true)) {
            if (token.kind != clang::tok::comment) continue;
            const auto begin = text.begin() + (token.text.data() - text.data());
            std::replace_if(begin, begin + token.text.size(), [](char character) { return character != '\n'; }, ' ');
        }
        output << path << '\0' << text << '\0';
        return text;
    }

    void write_with_includes(clang::FileEntryRef file, llvm::raw_ostream& output) {
        if (!visited_files_.insert(&file.getFileEntry()).second) return;
        const std::string text = write_file(file.getName(), output);
        for (const RawToken& operand : find_directive_operands(text, "include")) {
            const bool is_angled = operand.kind == clang::tok::less;
            if (!is_angled && operand.kind != clang::tok::string_literal) continue;
            const llvm::StringRef name = llvm::StringRef(text)
                                             .drop_front(operand.text.data() + 1 - text.data())
                                             .split(is_angled ? '>' : '"')
                                             .first;
            if (const auto header = find_user_header(file, name, is_angled)) write_with_includes(*header, output);
        }
    }

    llvm::DenseSet<const clang::FileEntry*> visited_files_;
};

const clang::FrontendPluginRegistry::Add<TokenQuery> kTokenQuery("davsim_tokens", "");
const clang::FrontendPluginRegistry::Add<KernelMetadataQuery> kMetadataQuery("davsim_kernel_metadata", "");
const clang::FrontendPluginRegistry::Add<ApiQuery> kApiQuery("davsim_api", "");
const clang::FrontendPluginRegistry::Add<UncommentedTextQuery> kTextQuery("davsim_uncommented_text", "");

}  // namespace
}  // namespace davsim::compiler
