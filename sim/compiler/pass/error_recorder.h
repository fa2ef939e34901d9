// Records Clang's errors as data, classified by their diagnostic IDs, so that davsim parses no message.
#pragma once

#include <clang/AST/DeclarationName.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/JSON.h>

#include <fstream>
#include <memory>

#include "sim/compiler/pass/error_kind.h"
#include "sim/support/char_class.h"

namespace davsim::compiler {

/// Returns the argument `index` of `diagnostic` if it is a string or a name, and otherwise an empty string.
inline std::string get_argument(const clang::Diagnostic& diagnostic, unsigned index) {
    if (index >= diagnostic.getNumArgs()) return "";
    switch (diagnostic.getArgKind(index)) {
        case clang::DiagnosticsEngine::ak_std_string: return diagnostic.getArgStdStr(index);
        case clang::DiagnosticsEngine::ak_c_string: return diagnostic.getArgCStr(index);
        case clang::DiagnosticsEngine::ak_identifierinfo: return diagnostic.getArgIdentifier(index)->getName().str();
        case clang::DiagnosticsEngine::ak_declarationname:
            return clang::DeclarationName::getFromOpaqueInteger(diagnostic.getRawArg(index)).getAsString();
        default: return "";
    }
}

/// Returns the kind and the subject of the error `diagnostic`.
inline std::pair<ErrorKind, std::string> classify_error(const clang::Diagnostic& diagnostic) {
    namespace id = clang::diag;
    switch (diagnostic.getID()) {
        case id::err_unknown_typename:
        case id::err_unknown_typename_suggest: return {ErrorKind::UnknownType, get_argument(diagnostic, 0)};
        case id::err_no_member:
        case id::err_no_member_overloaded_arrow:
        case id::err_no_member_suggest:
        case id::err_no_member_template:
        case id::err_no_member_template_suggest:
        case id::err_no_template:
        case id::err_no_template_suggest:
        case id::err_typename_nested_not_found:
        case id::err_undeclared_var_use:
        case id::err_undeclared_var_use_suggest:
        case id::err_unknown_nested_typename_suggest: return {ErrorKind::UndeclaredName, get_argument(diagnostic, 0)};
        case id::err_ovl_no_viable_function_in_call:
            return {ErrorKind::NoMatchingFunction, get_argument(diagnostic, 0)};
        case id::err_pp_file_not_found:
        case id::err_pp_file_not_found_angled_include_not_fatal:
        case id::err_pp_file_not_found_typo_not_fatal: return {ErrorKind::MissingHeader, get_argument(diagnostic, 0)};
        case id::err_addr_ovl_ambiguous:
        case id::err_ambiguous_reference:
        case id::err_nested_name_member_ref_lookup_ambiguous:
        case id::err_ovl_ambiguous_call:
        case id::err_ovl_ambiguous_init:
        case id::err_ovl_ambiguous_member_call:
        case id::err_ovl_ambiguous_oper_binary:
        case id::err_ovl_ambiguous_oper_unary: return {ErrorKind::AmbiguousName, ""};
        default: return {ErrorKind::Other, ""};
    }
}

/// Whether `note` points to the other declaration of a conflicting name, and that is in the intrinsics' headers.
inline bool is_conflict_with_intrinsic(const clang::Diagnostic& note) {
    namespace id = clang::diag;
    if (note.getID() != id::note_previous_definition && note.getID() != id::note_previous_declaration &&
        note.getID() != id::note_previous_use && note.getID() != id::note_ambiguous_candidate)
        return false;
    const clang::SourceManager& sources = note.getSourceManager();
    const clang::SourceLocation location = sources.getExpansionLoc(note.getLocation());
    return sources.isInSystemHeader(location) && sources.getFilename(location).contains("/include/intrinsics/");
}

/// Finds the identifiers that follow `__aicore__` in the same declaration. That macro leaves no trace in the AST.
class DeviceNameTracker : public clang::PPCallbacks {
public:
    explicit DeviceNameTracker(clang::Preprocessor& preprocessor)
        : qualifier_(preprocessor.getIdentifierInfo("__aicore__")) {
        preprocessor.setTokenWatcher([this](const clang::Token& token) {
            if (token.isOneOf(clang::tok::semi, clang::tok::l_brace, clang::tok::r_brace)) follows_qualifier_ = false;
            if (follows_qualifier_ && token.is(clang::tok::identifier))
                names_.try_emplace(token.getLocation(), token.getIdentifierInfo()->getName());
        });
    }

    void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                      clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
        if (name.getIdentifierInfo() == qualifier_) follows_qualifier_ = true;
    }

    /// Returns an empty string if no such identifier is at `location`.
    llvm::StringRef find_name(clang::SourceLocation location) const { return names_.lookup(location); }

private:
    const clang::IdentifierInfo* qualifier_;
    bool follows_qualifier_ = false;
    llvm::DenseMap<clang::SourceLocation, llvm::StringRef> names_;
};

/// Passes every diagnostic on to Clang's printer, and keeps the file `output_path` up to date with a JSON array of the
/// errors.
class ErrorRecorder : public clang::DiagnosticConsumer {
public:
    ErrorRecorder(std::unique_ptr<clang::DiagnosticConsumer> printer, const DeviceNameTracker& device_names,
                  std::string output_path)
        : printer_(std::move(printer)), device_names_(device_names), output_path_(std::move(output_path)) {
        NumErrors = printer_->getNumErrors();
    }

    void EndSourceFile() override { printer_->EndSourceFile(); }

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
        DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
        printer_->HandleDiagnostic(level, diagnostic);
        if (level >= clang::DiagnosticsEngine::Error) add_error(diagnostic, level == clang::DiagnosticsEngine::Fatal);
        else if (is_conflict_with_intrinsic(diagnostic) && !errors_.empty()) classify_name_conflict(diagnostic);
        else if (diagnostic.getID() == clang::diag::note_previous_definition && !errors_.empty())
            classify_redefinition(diagnostic.getLocation());
        else return;
        std::string text;
        llvm::raw_string_ostream(text) << llvm::json::Value(llvm::json::Array(errors_));
        std::ofstream(output_path_) << text;
    }

private:
    void add_error(const clang::Diagnostic& diagnostic, bool is_fatal) {
        last_error_location_ = diagnostic.getLocation();
        const auto [kind, subject] = classify_error(diagnostic);
        llvm::json::Object error{
            {"kind", static_cast<int>(kind)}, {"subject", llvm::json::fixUTF8(subject)}, {"is_fatal", is_fatal}};
        if (last_error_location_.isValid()) {
            const clang::SourceManager& sources = diagnostic.getSourceManager();
            const clang::PresumedLoc location = sources.getPresumedLoc(sources.getFileLoc(last_error_location_));
            if (location.isValid()) {
                error["file"] = llvm::json::fixUTF8(location.getFilename());
                error["line"] = location.getLine();
                error["column"] = location.getColumn();
            }
        }
        errors_.emplace_back(std::move(error));
    }

    void classify_name_conflict(const clang::Diagnostic& note) {
        const clang::SourceManager& sources = note.getSourceManager();
        const llvm::StringRef text = sources.getCharacterData(sources.getSpellingLoc(note.getLocation()));
        llvm::json::Object& error = *errors_.back().getAsObject();
        error["kind"] = static_cast<int>(ErrorKind::IntrinsicNameConflict);
        error["subject"] = text.take_while(support::is_identifier_char).str();
    }

    void classify_redefinition(clang::SourceLocation previous_location) {
        const llvm::StringRef name = device_names_.find_name(last_error_location_);
        const llvm::StringRef previous_name = device_names_.find_name(previous_location);
        if (name.empty() == previous_name.empty()) return;
        llvm::json::Object& error = *errors_.back().getAsObject();
        error["kind"] = static_cast<int>(ErrorKind::HostDeviceRedefinition);
        error["subject"] = name.empty() ? previous_name : name;
    }

    std::unique_ptr<clang::DiagnosticConsumer> printer_;
    const DeviceNameTracker& device_names_;
    std::string output_path_;
    llvm::json::Array errors_;
    clang::SourceLocation last_error_location_;
};

inline void record_errors(clang::Preprocessor& preprocessor, const std::string& output_path) {
    auto device_names = std::make_unique<DeviceNameTracker>(preprocessor);
    clang::DiagnosticsEngine& engine = preprocessor.getDiagnostics();
    engine.setClient(std::make_unique<ErrorRecorder>(engine.takeClient(), *device_names, output_path).release());
    preprocessor.addPPCallbacks(std::move(device_names));
}

}  // namespace davsim::compiler
