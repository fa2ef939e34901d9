// Lets an on-chip address space convert implicitly to the default one, as on a GPU. Otherwise Clang rejects every copy
// and member call of a class object in UB, such as an 8-bit float.
#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

namespace davsim::compiler {
namespace {

bool is_address_space_superset(const clang::TargetInfo* /*target*/, clang::LangAS destination, clang::LangAS source) {
    return destination == source || destination == clang::LangAS::Default;
}

/// The rule is a virtual function of the target, and Clang does not export the host target's class to derive from. So
/// `target` gets a copy of its virtual table, in the Itanium ABI's layout, with that one entry replaced.
void override_conversion_rule(clang::TargetInfo& target) {
    constexpr size_t kHeaderSize = 2;  // the offset to the top of the object, and the type information
    static std::array<void*, 512> table_copy;
    void**& table = *reinterpret_cast<void***>(&target);
    std::copy_n(table - kHeaderSize, table_copy.size(), table_copy.begin());
    table = table_copy.data() + kHeaderSize;
    // A pointer to a virtual member function starts with the entry's byte offset, plus 1 on x86-64.
    const auto member = &clang::TargetInfo::isAddressSpaceSupersetOf;
    size_t byte_offset = 0;
    std::memcpy(&byte_offset, &member, sizeof byte_offset);
    table[byte_offset / sizeof(void*)] = reinterpret_cast<void*>(&is_address_space_superset);
}

class OverrideConversionRule : public clang::PluginASTAction {
protected:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                          llvm::StringRef /*file*/) override {
        override_conversion_rule(compiler.getTarget());
        return std::make_unique<clang::ASTConsumer>();
    }
    bool ParseArgs(const clang::CompilerInstance& /*compiler*/,
                   const std::vector<std::string>& /*arguments*/) override {
        return true;
    }
    ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<OverrideConversionRule> kConversionRule("davsim-address-spaces", "");

}  // namespace
}  // namespace davsim::compiler
