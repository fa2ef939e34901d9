// Calls into code that the pass cannot instrument. A kernel that executes one stops as unsupported.
#pragma once

#include <dlfcn.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InlineAsm.h>

#include "sim/compiler/pass/check_markers.h"

namespace davsim::compiler {

inline void reject_call(llvm::CallBase& call, const std::string& description, llvm::Value* condition = nullptr) {
    Builder builder(&call);
    if (condition != nullptr) builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, &call, false));
    create_runtime_call(builder, "davsim_reject_in_kernel", builder.getVoidTy(),
                        {builder.CreateGlobalString(description)});
}

/// The callee must be one of `device_code`, since nothing else is instrumented.
inline void guard_indirect_call(llvm::CallBase& call, const Functions& device_code) {
    Builder builder(&call);
    llvm::Value* is_unknown = builder.CreateIsNotNull(call.getCalledOperand());
    for (llvm::Function* function : device_code) {
        if (function->hasAddressTaken())
            is_unknown = builder.CreateAnd(is_unknown, builder.CreateICmpNE(call.getCalledOperand(), function));
    }
    reject_call(call, "a call through a pointer to a function that is not in the kernel's translation unit",
                is_unknown);
}

/// A library function or an intrinsic is harmless unless it receives a UB or GM pointer.
inline void guard_pointer_arguments(llvm::CallBase& call, const std::string& name) {
    Builder builder(&call);
    for (llvm::Value* argument : call.args()) {
        if (!argument->getType()->isPtrOrPtrVectorTy()) continue;
        if (argument->getType()->isVectorTy()) return reject_call(call, name + " on a vector of pointers");
        if (!is_private_memory(argument))
            create_runtime_call(builder, "davsim_check_library_argument", builder.getVoidTy(),
                                {argument, builder.CreateGlobalString(name)});
    }
}

inline void guard_opaque_call(llvm::CallBase& call, const Functions& device_code) {
    if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand())) {
        // An empty statement is only a compiler barrier.
        if (!llvm::StringRef(assembly->getAsmString()).trim().empty()) reject_call(call, "inline assembly");
        return;
    }
    const auto* const callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
    if (callee == nullptr) return guard_indirect_call(call, device_code);
    const llvm::StringRef symbol = callee->getName();
    if (!callee->isDeclaration() || symbol.starts_with("davsim") || symbol.starts_with("_ZN6davsim")) return;
    if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call)) {
        if (call.mayReadOrWriteMemory() && !intrinsic->isAssumeLikeIntrinsic() &&
            !llvm::isa<llvm::MemIntrinsic>(call) && intrinsic->getIntrinsicID() != llvm::Intrinsic::prefetch)
            guard_pointer_arguments(call, symbol.str());
        return;
    }
    const std::string name = llvm::demangle(symbol);
    // The compiler's process has the same C and C++ libraries loaded as the kernel's will.
    if (dlsym(RTLD_DEFAULT, symbol.str().c_str()) == nullptr)
        reject_call(call, "a call of " + name + ", which is not defined in the kernel's translation unit");
    else if (call.returnDoesNotAlias() || llvm::StringRef(name).starts_with("operator new"))
        reject_call(call, "heap allocation in a kernel, by " + name);
    else guard_pointer_arguments(call, name);
}

}  // namespace davsim::compiler
