// Lowers the on-chip address spaces to the host's one.
#pragma once

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "sim/compiler/pass/module_queries.h"
#include "sim/compiler/pass/ub_declarations.h"

namespace davsim::compiler {

/// The address space of `__ubuf__` in davsim/language.h.
constexpr unsigned kUbAddressSpace = 3;

/// Moves each global variable and each memory access to the default space, so that the other passes see only that one.
struct LowerAddressSpaces : llvm::PassInfoMixin<LowerAddressSpaces> {
    static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
        llvm::SetVector<llvm::GlobalVariable*> unplaced_variables;
        for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
            if (variable.getAddressSpace() != 0) unplaced_variables.insert(move_variable(variable));
        }
        for_each_annotation<llvm::GlobalVariable>(module, [&](auto* variable, llvm::StringRef text, auto*) {
            if (text.starts_with(kUbAnnotationPrefix)) unplaced_variables.remove(variable);
        });
        // Any other variable would be host memory that all cores share.
        for (const llvm::GlobalVariable* variable : unplaced_variables) {
            if (variable->getName() != kDynamicUbSymbol)
                module.getContext().emitError("the on-chip variable '" + llvm::demangle(variable->getName()) +
                                              "' needs __ubuf__ in its own declaration");
        }
        llvm::SetVector<llvm::Constant*> constant_casts;
        for (llvm::Function& function : module) {
            for (llvm::Instruction& instruction : llvm::instructions(function)) {
                collect_constant_casts(instruction, constant_casts);
                move_access(instruction);
            }
        }
        // tag_absolute_ub_addresses sees only instructions.
        llvm::convertUsersOfConstantsToInstructions(constant_casts.getArrayRef(), nullptr, false, true);
        return llvm::PreservedAnalyses::none();
    }
    static bool isRequired() { return true; }

private:
    static llvm::GlobalVariable* move_variable(llvm::GlobalVariable& variable) {
        auto* const moved = new llvm::GlobalVariable(
            *variable.getParent(), variable.getValueType(), variable.isConstant(), variable.getLinkage(),
            variable.hasInitializer() ? variable.getInitializer() : nullptr, "", &variable);
        moved->copyAttributesFrom(&variable);
        moved->setComdat(variable.getComdat());
        moved->takeName(&variable);
        variable.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(moved, variable.getType()));
        variable.eraseFromParent();
        return moved;
    }

    static void collect_constant_casts(const llvm::User& user, llvm::SetVector<llvm::Constant*>& casts) {
        for (llvm::Value* operand : user.operands()) {
            auto* const constant = llvm::dyn_cast<llvm::ConstantExpr>(operand);
            if (constant == nullptr) continue;
            const auto* const cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(constant);
            if (cast != nullptr && cast->getSrcAddressSpace() == kUbAddressSpace) casts.insert(constant);
            else collect_constant_casts(*constant, casts);
        }
    }

    static void move_access(llvm::Instruction& access) {
        const auto move_operand = [&](unsigned index) {
            llvm::Value* const pointer = access.getOperand(index);
            if (pointer->getType()->getPointerAddressSpace() == 0) return false;
            auto* const cast = new llvm::AddrSpaceCastInst(pointer, llvm::PointerType::get(access.getContext(), 0), "",
                                                           access.getIterator());
            cast->setDebugLoc(access.getDebugLoc());
            access.setOperand(index, cast);
            return true;
        };
        if (llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(access)) {
            move_operand(0);
        } else if (llvm::isa<llvm::StoreInst>(access)) {
            move_operand(1);
        } else if (auto* const call = llvm::dyn_cast<llvm::MemIntrinsic>(&access)) {
            const bool is_copy = llvm::isa<llvm::MemTransferInst>(call);
            const bool moved_source = is_copy && move_operand(1);
            if (!move_operand(0) && !moved_source) return;
            // The intrinsic is overloaded on the types of its pointers and of its length.
            llvm::SmallVector<llvm::Type*> types(is_copy ? 2 : 1, call->getRawDest()->getType());
            types.push_back(call->getLength()->getType());
            call->setCalledFunction(
                llvm::Intrinsic::getOrInsertDeclaration(call->getModule(), call->getIntrinsicID(), types));
        }
    }
};

/// An absolute UB address looks like a null host pointer once it has left its address space. So wherever it does, it
/// gets the ID of the anonymous buffer.
inline void tag_absolute_ub_addresses(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        auto* const cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(&instruction);
        if (cast == nullptr || cast->getSrcAddressSpace() != kUbAddressSpace) continue;
        Builder builder(cast);
        llvm::Value* const address = builder.CreatePtrToInt(cast->getPointerOperand(), builder.getInt64Ty());
        llvm::Value* const tag =
            builder.CreateSelect(builder.CreateICmpULE(address, builder.getInt64(UINT32_MAX)),
                                 builder.getInt64(make_ub_pointer(kAnonymousBuffer, 0)), builder.getInt64(0));
        cast->replaceAllUsesWith(builder.CreateIntToPtr(builder.CreateOr(address, tag), cast->getType()));
        cast->eraseFromParent();
    }
}

}  // namespace davsim::compiler
