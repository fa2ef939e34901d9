// The inline assembly for the chip that the vendor's library and shipped kernels contain.
#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

#include "sim/compiler/pass/check_markers.h"

namespace davsim::compiler {

/// Replaces the statements in `function` that read the cycle counter or the program counter, and the library's
/// no-operation statements.
inline void lower_chip_assembly(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        auto* const call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call == nullptr || !call->isInlineAsm()) continue;
        std::string text =
            llvm::StringRef(llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString()).lower();
        llvm::erase_if(text, llvm::isSpace);
        const bool returns_word = call->getType()->isIntegerTy(64);
        Builder builder(call);
        if (returns_word && text == "mov$0,sys_cnt") {
            call->replaceAllUsesWith(create_runtime_call(builder, "davsim_get_clock", call->getType(), {}));
        } else if (returns_word && text == "mov$0,pc") {
            // Kernels read it only to preload the instruction cache, which is not modeled.
            call->replaceAllUsesWith(builder.getInt64(0));
        } else if (!call->getType()->isVoidTy() || call->arg_size() != 0 ||
                   get_code_origin(function) != CodeOrigin::Library ||
                   (text != "nop" && !llvm::StringRef(text).starts_with("nopwait:"))) {
            continue;
        }
        call->eraseFromParent();
    }
}

}  // namespace davsim::compiler
