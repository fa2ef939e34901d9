// Lists the public declarations of a translation unit, for `davsim api`.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/JSON.h>

#include <string>

namespace davsim::compiler {

/// Whether the first statement of `function` reports it as unsupported.
inline bool is_unsupported_stub(const clang::FunctionDecl& function) {
    const auto* const body = llvm::dyn_cast_or_null<clang::CompoundStmt>(function.getBody());
    if (body == nullptr || body->body_empty()) return false;
    const auto* const call = llvm::dyn_cast<clang::CallExpr>(body->body_front());
    if (call == nullptr) return false;
    constexpr const char* kAbortFunction = "davsim_abort_unsupported";
    if (const auto* lookup = llvm::dyn_cast<clang::OverloadExpr>(call->getCallee()))
        return lookup->getName().getAsString() == kAbortFunction;
    return call->getDirectCallee() != nullptr && call->getDirectCallee()->getNameAsString() == kAbortFunction;
}

class ApiLister {
public:
    ApiLister(const clang::ASTContext& context, llvm::StringRef header_directory)
        : sources_(context.getSourceManager()),
          policy_(context.getPrintingPolicy()),
          header_directory_(header_directory) {
        policy_.TerseOutput = true;
    }

    /// `prefix` qualifies the names in the namespace `scope`.
    void list_namespace(const clang::DeclContext& scope, const std::string& prefix) {
        for (const clang::Decl* declaration : scope.decls()) {
            if (const auto* linkage = llvm::dyn_cast<clang::LinkageSpecDecl>(declaration))
                list_namespace(*linkage, prefix);
            const clang::NamedDecl* const named = get_listable_declaration(declaration);
            if (named == nullptr || llvm::isa<clang::NamespaceAliasDecl>(named)) continue;
            const std::string name = named->getNameAsString();
            if (!sources_.getFilename(sources_.getExpansionLoc(named->getLocation())).starts_with(header_directory_)) {
                if (named->getAsFunction() != nullptr || llvm::isa<clang::UsingDecl>(named))
                    add_entry(prefix + name, *named, true);
            } else if (const auto* inner = llvm::dyn_cast<clang::NamespaceDecl>(named)) {
                if (name != "std")
                    list_namespace(*inner, name == "AscendC" || inner->isInline() ? prefix : prefix + name + "::");
            } else {
                add_entry(prefix + name, *named, false);
                if (const clang::CXXRecordDecl* record = get_class(named)) list_members(*record, prefix + name + "::");
            }
        }
    }

    /// Each has a `name`, a `text`, `is_modeled` and `is_system`, which is set outside the header directory.
    llvm::json::Array entries;

private:
    /// Returns null for what has no name of its own: operators, constructors, explicit specializations and out-of-line
    /// definitions.
    static const clang::NamedDecl* get_listable_declaration(const clang::Decl* declaration) {
        const auto* const named = llvm::dyn_cast<clang::NamedDecl>(declaration);
        if (named == nullptr || named->isImplicit() || named->getIdentifier() == nullptr ||
            named->getDeclContext() != named->getLexicalDeclContext() || llvm::isa<clang::UsingShadowDecl>(named))
            return nullptr;
        const auto* const function = llvm::dyn_cast<clang::FunctionDecl>(named);
        const bool is_specialization = named->getKind() == clang::Decl::ClassTemplateSpecialization ||
                                       named->getKind() == clang::Decl::VarTemplateSpecialization ||
                                       (function != nullptr && function->isFunctionTemplateSpecialization());
        return is_specialization ? nullptr : named;
    }

    static const clang::CXXRecordDecl* get_class(const clang::Decl* declaration) {
        if (const auto* class_template = llvm::dyn_cast_or_null<clang::ClassTemplateDecl>(declaration))
            return class_template->getTemplatedDecl();
        return llvm::dyn_cast_or_null<clang::CXXRecordDecl>(declaration);
    }

    /// Lists the public member functions of `record`, with those of its base classes in namespace davsim, which are
    /// implementation details.
    void list_members(const clang::CXXRecordDecl& record, const std::string& prefix) {
        if (!record.isThisDeclarationADefinition()) return;
        for (const clang::Decl* declaration : record.decls()) {
            const clang::NamedDecl* const member = get_listable_declaration(declaration);
            if (member == nullptr || member->getAccess() != clang::AS_public) continue;
            if (member->getAsFunction() != nullptr) add_entry(prefix + member->getNameAsString(), *member, false);
            if (const clang::CXXRecordDecl* inner = get_class(member))
                list_members(*inner, prefix + member->getNameAsString() + "::");
        }
        for (const clang::CXXBaseSpecifier& specifier : record.bases()) {
            const auto* const instance = specifier.getType()->getAs<clang::TemplateSpecializationType>();
            const clang::CXXRecordDecl* const base = instance != nullptr
                                                         ? get_class(instance->getTemplateName().getAsTemplateDecl())
                                                         : specifier.getType()->getAsCXXRecordDecl();
            if (base != nullptr && base->hasDefinition() && base->getCanonicalDecl() != record.getCanonicalDecl() &&
                specifier.getAccessSpecifier() == clang::AS_public &&
                llvm::StringRef(base->getQualifiedNameAsString()).starts_with("davsim::"))
                list_members(*base->getDefinition(), prefix);
        }
    }

    void add_entry(const std::string& name, const clang::NamedDecl& declaration, bool is_system) {
        std::string text;
        llvm::raw_string_ostream stream(text);
        declaration.print(stream, policy_);
        // Clang prints the braces of a class, and the body of an enumeration or a lambda.
        llvm::StringRef heading = llvm::StringRef(text).split('\n').first;
        if (!heading.consume_back(" {") && get_class(&declaration) != nullptr) heading.consume_back(" {}");
        const clang::FunctionDecl* const function = declaration.getAsFunction();
        entries.push_back(llvm::json::Object{{"name", name},
                                             {"text", heading.str()},
                                             {"is_modeled", function == nullptr || !is_unsupported_stub(*function)},
                                             {"is_system", is_system}});
    }

    const clang::SourceManager& sources_;
    clang::PrintingPolicy policy_;
    llvm::StringRef header_directory_;
};

}  // namespace davsim::compiler
