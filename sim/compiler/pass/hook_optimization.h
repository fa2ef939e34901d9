// Passes that reduce the cost of access hooks: they remove unnecessary hooks and inline those in loops.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "sim/compiler/pass/check_markers.h"

namespace davsim::compiler {

constexpr const char* kAccessHook = "davsim_access";

/// Marks davsim's hooks nothrow, so that kernels need no cleanup code around them and later passes see calls, not
/// invokes.
inline void declare_hooks_nothrow(const Functions& device_code) {
    for (llvm::Function* function : device_code) {
        for (llvm::Instruction& instruction : llvm::instructions(*function)) {
            const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
            llvm::Function* const callee = call == nullptr ? nullptr : call->getCalledFunction();
            if (callee != nullptr && callee->getName().starts_with("davsim_")) callee->setDoesNotThrow();
        }
    }
}

/// Returns whether `hook` belongs to a non-volatile load in user code that the optimizer removed, as the chip's
/// compiler would.
inline bool is_dead_load_hook(const llvm::CallInst& hook) {
    const auto* const kind = llvm::dyn_cast<llvm::ConstantInt>(hook.getArgOperand(2));
    return hook.use_empty() && kind != nullptr && (kind->getZExtValue() & (kWrites | kVolatile)) == 0 &&
           !llvm::isa<llvm::ConstantPointerNull>(hook.getArgOperand(3));
}

/// Removes the hooks of dead loads, and of pointers that inlining has resolved to private memory.
struct RemovePrivateHooks : llvm::PassInfoMixin<RemovePrivateHooks> {
    static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) {
        const llvm::Function* hook = function.getParent()->getFunction(kAccessHook);
        bool changed = false;
        for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
            auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
            if (hook == nullptr || call == nullptr || call->getCalledFunction() != hook ||
                !(is_private_memory(call->getArgOperand(0)) || is_dead_load_hook(*call)))
                continue;
            llvm::Value* pointer = call->getArgOperand(0);
            const auto* const kind = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(2));
            const bool has_site = !llvm::isa<llvm::ConstantPointerNull>(call->getArgOperand(3));
            if (Builder builder(call); !call->use_empty() && kind != nullptr)
                pointer =
                    check_object_bounds(builder, pointer, call->getArgOperand(1), (kind->getZExtValue() & kWrites) != 0,
                                        has_site ? call->getDebugLoc().get() : nullptr);
            call->replaceAllUsesWith(pointer);
            call->eraseFromParent();
            changed = true;
        }
        return changed ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
    }
};

/// Inlines the fast path of access hooks in loops. Outside loops, inlining would only increase compile time.
struct InlineLoopHooks : llvm::PassInfoMixin<InlineLoopHooks> {
    static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
        const llvm::Module& module = *function.getParent();
        const llvm::Function* hook = module.getFunction(kAccessHook);
        llvm::Function* const element_hook = module.getFunction("davsim_access_element");
        llvm::Function* const member_hook = module.getFunction("davsim_access_member");
        if (element_hook == nullptr || member_hook == nullptr) return llvm::PreservedAnalyses::all();
        const llvm::LoopInfo& loops = analyses.getResult<llvm::LoopAnalysis>(function);
        std::vector<llvm::CallInst*> hooks;
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
            if (call != nullptr && call->getCalledFunction() == hook && loops.getLoopFor(call->getParent()) != nullptr)
                hooks.push_back(call);
        }
        for (llvm::CallInst* call : hooks) {
            // A constant offset from an argument indicates a member access, and a computed address a tensor element.
            const llvm::Value* const base = call->getArgOperand(0)->stripInBoundsConstantOffsets();
            if (llvm::isa<llvm::Argument>(base)) call->setCalledFunction(member_hook);
            else if (llvm::isa<llvm::GetElementPtrInst, llvm::IntToPtrInst, llvm::PHINode>(base) ||
                     match_marker(base, kBoundsMarker) != nullptr)
                call->setCalledFunction(element_hook);
        }
        for (llvm::CallInst* call : hooks) {
            if (llvm::InlineFunctionInfo unused; call->getCalledFunction() != hook) llvm::InlineFunction(*call, unused);
        }
        return hooks.empty() ? llvm::PreservedAnalyses::all() : llvm::PreservedAnalyses::none();
    }
};

}  // namespace davsim::compiler
