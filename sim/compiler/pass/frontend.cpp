// The Clang front-end part of the plugin: `__ubuf__` variables, and a pragma for the source rewriter.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>

#include <memory>

#include "sim/compiler/pass/ub_declarations.h"

namespace davsim::compiler {
namespace {

/// In the order of get_ub_declarations().
std::vector<const clang::VarDecl*> ub_variables;

/// `__ubuf__` expands to this attribute. On a pointer or reference it describes the pointee, and has no effect. Any
/// other variable gets static storage, which the IR pass moves to each core's UB.
class UbAttribute : public clang::ParsedAttrInfo {
public:
    UbAttribute() {
        static constexpr Spelling kSpellings[] = {{clang::AttributeCommonInfo::AS_GNU, "davsim_ub"}};
        Spellings = kSpellings;
    }

    AttrHandling handleDeclAttribute(clang::Sema& /*sema*/, clang::Decl* declaration,
                                     const clang::ParsedAttr& /*attribute*/) const override {
        if (declaration->getKind() != clang::Decl::Var) return AttributeApplied;
        auto* const variable = llvm::cast<clang::VarDecl>(declaration);
        clang::ASTContext& context = variable->getASTContext();
        const clang::QualType element = context.getBaseElementType(variable->getType());
        if (element->isPointerType() || element->isReferenceType() || element->isUndeducedType())
            return AttributeApplied;
        if (variable->hasExternalStorage() && variable->getType()->isIncompleteArrayType()) {
            variable->addAttr(clang::AsmLabelAttr::CreateImplicit(context, kDynamicUbSymbol));
            return AttributeApplied;
        }
        if (variable->isLocalVarDecl() || variable->hasExternalStorage()) variable->setStorageClass(clang::SC_Static);
        variable->addAttr(clang::AnnotateAttr::CreateImplicit(
            context, kUbAnnotationPrefix + std::to_string(ub_variables.size()), nullptr, 0));
        ub_variables.push_back(variable);
        return AttributeApplied;
    }
};

/// Initializers are parsed after attributes, so they are known only at the end of the translation unit.
class UbDeclarationCollector : public clang::ASTConsumer {
public:
    void HandleTranslationUnit(clang::ASTContext& /*context*/) override {
        for (const clang::VarDecl* variable : ub_variables) {
            const clang::Expr* const initializer = variable->getInit();
            // An implicit constructor call ends at the variable's name.
            get_ub_declarations().push_back(
                {variable->getNameAsString(), initializer != nullptr && initializer->getEndLoc().isValid() &&
                                                  initializer->getEndLoc() != variable->getLocation()});
        }
    }
};

class CollectUbDeclarations : public clang::PluginASTAction {
protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                          llvm::StringRef /*file*/) override {
        return std::make_unique<UbDeclarationCollector>();
    }
    bool ParseArgs(const clang::CompilerInstance& /*compiler*/,
                   const std::vector<std::string>& /*arguments*/) override {
        return true;
    }
    ActionType getActionType() override { return AddBeforeMainAction; }
};

/// `#pragma davsim_define NAME TOKEN` is `#define NAME TOKEN`. Unlike that, it can be written within a line, as
/// `_Pragma`.
class DefinePragma : public clang::PragmaHandler {
public:
    DefinePragma() : PragmaHandler("davsim_define") {}

    void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                      clang::Token& /*name*/) override {
        clang::Token macro_name;
        clang::Token replacement;
        preprocessor.LexUnexpandedToken(macro_name);
        if (macro_name.isNot(clang::tok::identifier)) return;
        preprocessor.LexUnexpandedToken(replacement);
        clang::MacroInfo* const macro = preprocessor.AllocateMacroInfo(macro_name.getLocation());
        macro->setTokens(replacement, preprocessor.getPreprocessorAllocator());
        macro->setDefinitionEndLoc(replacement.getLocation());
        preprocessor.appendDefMacroDirective(macro_name.getIdentifierInfo(), macro,
                                             preprocessor.getSourceManager().getExpansionLoc(introducer.Loc));
    }
};

const clang::ParsedAttrInfoRegistry::Add<UbAttribute> kUbAttribute("davsim_ub", "");
const clang::FrontendPluginRegistry::Add<CollectUbDeclarations> kUbAction("davsim", "");
const clang::PragmaHandlerRegistry::Add<DefinePragma> kDefinePragma("davsim_define", "");

}  // namespace
}  // namespace davsim::compiler
