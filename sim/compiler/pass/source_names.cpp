#include "sim/compiler/pass/source_names.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <map>
#include <memory>
#include <set>
#include <tuple>

namespace davsim::compiler {
namespace {

/// A file's key and a line.
using LineKey = std::pair<std::string, unsigned>;

// A compiler process handles one translation unit. The AST is freed before the IR passes run.
std::map<std::pair<LineKey, unsigned>, std::string> object_names_by_column;
std::set<std::pair<LineKey, std::string>> numbered_names;

/// Debug information splits a path in two, and may drop its leading slash or "./".
LineKey make_line_key(llvm::StringRef file, unsigned line) {
    llvm::SmallString<256> path(file);
    llvm::sys::path::remove_dots(path);
    return {path.str().ltrim('/').str(), line};
}

LineKey make_line_key(const llvm::DILocation& location) {
    const llvm::StringRef file = location.getFilename();
    return make_line_key(file.starts_with("/") ? file.str() : (location.getDirectory() + "/" + file).str(),
                         location.getLine());
}

/// Returns the first argument of `call` if it is a class object that the callee may modify, or else null.
const clang::Expr* find_modified_argument(const clang::CallExpr& call) {
    const clang::FunctionDecl* const callee = call.getDirectCallee();
    if (callee == nullptr || callee->param_empty() || llvm::isa<clang::CXXOperatorCallExpr>(call)) return nullptr;
    const clang::QualType type = callee->getParamDecl(0)->getType();
    const bool is_modified = type->isLValueReferenceType() && type.getNonReferenceType()->isRecordType() &&
                             !type.getNonReferenceType().isConstQualified();
    return is_modified && call.getNumArgs() > 0 ? call.getArg(0) : nullptr;
}

class NameCollector : public clang::ASTConsumer {
public:
    void Initialize(clang::ASTContext& context) override { context_ = &context; }

    /// Clang also passes each instantiation of a function here.
    bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
        declarations_.insert(declarations_.end(), group.begin(), group.end());
        return true;
    }

    void HandleTranslationUnit(clang::ASTContext& context) override {
        if (context.getDiagnostics().hasErrorOccurred()) return;
        for (const clang::Decl* declaration : declarations_) visit_declaration(*declaration);
    }

private:
    /// The variable, member or assigned expression that receives the value of an expression.
    using Target = llvm::PointerUnion<const clang::NamedDecl*, const clang::Expr*>;

    void visit_declaration(const clang::Decl& declaration) {
        if (declaration.isTemplated() || context_->getSourceManager().isInSystemHeader(declaration.getLocation()))
            return;
        if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
            if (!function->doesThisDeclarationHaveABody() || !visited_functions_.insert(function).second) return;
            if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(function)) {
                for (const clang::CXXCtorInitializer* initializer : constructor->inits())
                    visit_statement(initializer->getInit(), initializer->getAnyMember());
            }
            visit_statement(function->getBody(), nullptr);
        } else if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
            record_numbered_name(*variable, variable->getLocation());
            visit_statement(variable->getInit(), variable);
        } else if (const auto* friendship = llvm::dyn_cast<clang::FriendDecl>(&declaration)) {
            if (friendship->getFriendDecl() != nullptr) visit_declaration(*friendship->getFriendDecl());
        } else if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
            for (const clang::Decl* member : scope->decls()) visit_declaration(*member);
        }
    }

    void visit_statement(const clang::Stmt* statement, Target target) {
        if (statement == nullptr) return;
        if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
            for (const clang::Decl* declaration : declarations->decls()) visit_declaration(*declaration);
            return;
        }
        if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement)) {
            record_numbered_name(*reference->getDecl(), reference->getExprLoc());
        } else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(statement)) {
            record_numbered_name(*member->getMemberDecl(), member->getExprLoc());
        } else if (const auto* initializer = llvm::dyn_cast<clang::CXXDefaultInitExpr>(statement)) {
            visit_statement(initializer->getExpr(), initializer->getField());
        } else if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(statement)) {
            record_object_name(construction->getExprLoc(), target);
            // Clang defines an implicit constructor on demand, and does not pass it to HandleTopLevelDecl.
            if (construction->getConstructor()->isDefaulted()) visit_declaration(*construction->getConstructor());
        } else if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement)) {
            const auto* const operation = llvm::dyn_cast<clang::CXXOperatorCallExpr>(call);
            if (operation != nullptr && operation->getOperator() == clang::OO_Equal) target = call->getArg(0);
            else if (const clang::Expr* argument = find_modified_argument(*call))
                record_object_name(call->getExprLoc(), argument);
            else if (!call->getType()->isArithmeticType()) record_object_name(call->getExprLoc(), target);
        } else if (const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(statement)) {
            if (assignment->getOpcode() == clang::BO_Assign) target = assignment->getLHS();
        } else if (!llvm::isa<clang::Expr>(statement)) {
            target = nullptr;
        }
        for (const clang::Stmt* child : statement->children()) visit_statement(child, target);
    }

    std::string format_name(Target target) const {
        if (const auto* declaration = llvm::dyn_cast<const clang::NamedDecl*>(target))
            return declaration->getNameAsString();
        const clang::Expr* const expression = llvm::cast<const clang::Expr*>(target);
        std::string text =
            clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(expression->getSourceRange()),
                                        context_->getSourceManager(), context_->getLangOpts())
                .str();
        // An expression in the body of a macro has no text of its own.
        if (text.empty() || llvm::is_contained(text, '\n')) {
            text.clear();
            llvm::raw_string_ostream stream(text);
            expression->printPretty(stream, nullptr, context_->getPrintingPolicy());
        }
        llvm::StringRef name = text;
        name.consume_front("this->");
        return name.str();
    }

    /// Returns the position that debug information gives for `location`.
    clang::PresumedLoc get_debug_position(clang::SourceLocation location) const {
        const clang::SourceManager& sources = context_->getSourceManager();
        return sources.getPresumedLoc(sources.getFileLoc(location));
    }

    void record_object_name(clang::SourceLocation location, Target target) {
        if (target.isNull() || location.isInvalid()) return;
        const clang::PresumedLoc position = get_debug_position(location);
        const std::string name = format_name(target);
        const auto [entry, is_new] = object_names_by_column.try_emplace(
            {make_line_key(position.getFilename(), position.getLine()), position.getColumn()}, name);
        // The calls in the body of a macro share one position, so none of their names is certain.
        if (!is_new && entry->second != name) entry->second.clear();
    }

    void record_numbered_name(const clang::NamedDecl& declaration, clang::SourceLocation location) {
        if (declaration.getIdentifier() == nullptr || !llvm::isDigit(declaration.getName().back()) ||
            location.isInvalid())
            return;
        const clang::PresumedLoc position = get_debug_position(location);
        numbered_names.emplace(make_line_key(position.getFilename(), position.getLine()), declaration.getName());
    }

    const clang::ASTContext* context_ = nullptr;
    std::vector<const clang::Decl*> declarations_;
    llvm::DenseSet<const clang::FunctionDecl*> visited_functions_;
};

class CollectNames : public clang::PluginASTAction {
protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                          llvm::StringRef /*file*/) override {
        return std::make_unique<NameCollector>();
    }
    bool ParseArgs(const clang::CompilerInstance& /*compiler*/,
                   const std::vector<std::string>& /*arguments*/) override {
        return true;
    }
    ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<CollectNames> kNameAction("davsim_names", "");

}  // namespace

llvm::StringRef find_object_name(const llvm::DILocation& location) {
    const auto entry = object_names_by_column.find({make_line_key(location), location.getColumn()});
    return entry == object_names_by_column.end() ? llvm::StringRef() : entry->second;
}

bool has_numbered_name(const llvm::DILocation& location, llvm::StringRef name) {
    return numbered_names.count({make_line_key(location), name.str()}) > 0;
}

}  // namespace davsim::compiler
